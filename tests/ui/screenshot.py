"""Photograph a real login for the manual: `python -m tests.ui.screenshot > docs/login.svg`."""

import os
import tempfile
from pathlib import Path

from dialogauth import Authenticator, Home
from tests.conftest import MODEL_CACHE
from tests.sample_person import enrol_sample
from tests.talker import LISTENING, reply_to, spoken
from tests.terminal import start
from tests.ui.picture import picture
from tests.virtual_microphone import VirtualMicrophone


def main():
    models = MODEL_CACHE / "gmm"
    with tempfile.TemporaryDirectory() as scratch, VirtualMicrophone() as microphone:
        enrol_sample(home := Path(scratch, "home"), models, "sam")
        edit = Authenticator(Home(home, models)).edit("sam")
        edit.add_language("yue")
        edit.save()
        os.environ.update(microphone.env, COLORTERM="truecolor")
        with start("login", "sam", "--home", home, "--models", models) as terminal:
            terminal.wait_for(LISTENING)
            terminal.speak(microphone, spoken(reply_to(terminal.screen)))
            terminal.wait_for(f"Say these words.*{LISTENING}")
            terminal.speak(microphone, spoken("Help me, please."))
            terminal.wait_for(f"Answer aloud.*{LISTENING}")
            with microphone.start_saying(spoken(reply_to(terminal.screen))):
                terminal.wait_for("█{24}.*Listening…")
                rows = [
                    [(cell.data, f"#{cell.fg}", f"#{cell.bg}", cell.bold) for cell in row]
                    for row in terminal.cells
                ]
    print(picture(rows), end="")


if __name__ == "__main__":
    main()
