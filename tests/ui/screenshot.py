"""Photograph a real login for the manual: `python -m tests.ui.screenshot > docs/login.svg`."""

import os
import tempfile
from pathlib import Path

from tests.conftest import MODEL_CACHE
from tests.terminal import OWNER, enrol_owner, next_prompt, start
from tests.ui.picture import picture
from tests.virtual_microphone import Speaker, VirtualMicrophone


def main():
    speaker, models = Speaker(OWNER), MODEL_CACHE / "gmm"
    with tempfile.TemporaryDirectory() as scratch, VirtualMicrophone() as microphone:
        enrol_owner(home := Path(scratch, "home"), models)
        os.environ.update(microphone.env, COLORTERM="truecolor")
        with start("login", "mei", "--home", home, "--models", models) as terminal:
            terminal.speak(microphone, speaker.digits(next_prompt(terminal, 1)))
            with microphone.start_saying(speaker.digits(next_prompt(terminal, 2))):
                terminal.wait_for("█{24}.*Listening…")
                rows = [
                    [(cell.data, f"#{cell.fg}", f"#{cell.bg}", cell.bold) for cell in row]
                    for row in terminal.cells
                ]
    print(picture(rows), end="")


if __name__ == "__main__":
    main()
