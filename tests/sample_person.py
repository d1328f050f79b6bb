"""The sample person Sam, for tests that must run without the corpus."""

import sys

from dialogauth import Authenticator, Home, enrol_from_script, read_audio
from tests.support import SAMPLES
from tests.terminal import Terminal

SECRETS = ("Biscuit", "58261", "23 July")
DIGITS = "49153"
"""A challenge that Sam has a recording of."""
_QUESTIONS = {
    "digits": DIGITS,
    "pet": "pet-name",
    "staff number": "staff-id",
    "birthday": "birthday",
}


def enrol_sample(folder, models, user="mei"):
    """Gives the recovery codes."""
    home = Home(folder, models)
    home.change_settings(engine="gmm")
    return enrol_from_script(Authenticator(home), user, SAMPLES.parent / "enrol.toml")


def recording(name):
    return read_audio(SAMPLES / f"owner-{name}.opus")


def start_with(change, *arguments):
    """Run the command line after a line of Python, with every challenge set to DIGITS."""
    program = (
        "from unittest.mock import patch; from dialogauth.cli.main import main\n"
        "from dialogauth.domain.questions import Challenge\n"
        "patch('dialogauth.dialog.repertoire.Repertoire.challenge', "
        f"return_value=Challenge({DIGITS!r})).start()\n"
        f"{change}\nmain()"
    )
    return Terminal([sys.executable, "-c", program, *arguments])


def answer(terminal, microphone, number):
    """Answer a login's numbered question rightly. False if the login is over instead."""
    shown = terminal.wait_for(rf"(?:question {number}\b(.*)Listening|· done)")[1]
    if shown is not None:
        name = next(name for wording, name in _QUESTIONS.items() if wording in shown)
        terminal.speak(microphone, recording(name).samples)
    return shown is not None
