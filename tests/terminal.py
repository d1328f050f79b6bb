"""A program on a real pseudo-terminal, and a person who sits at it and speaks."""

import gc
import os
import re
import termios
import time

import pexpect
import pyte

from dialogauth.service.authenticator import Authenticator
from dialogauth.service.home import Home
from dialogauth.service.scripts.enrol import enrol_from_script
from tests.support import COMMAND, dev_clips

OWNER = "fsja"
ANSWERS = {"staff-id": "482916", "old-phone": "9361"}
_WORDINGS = {"staff number": ANSWERS["staff-id"], "phone": ANSWERS["old-phone"]}
PATIENCE = 45
_CAN_SYNCHRONISE = "\x1b[?2026$p"


class _Screen(pyte.Screen):
    def report_device_status(self, *_, **__):
        """Nothing here answers the terminal's queries."""


class Terminal:
    """80 by 24. `screen` is what a person would see, and `output` is all that was ever sent."""

    def __init__(self, command, env=None):
        self._screen = _Screen(80, 24)
        self._stream = pyte.Stream(self._screen)
        self.output = self._unfinished = ""
        english = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "LANGUAGE": ""}
        program, *arguments = map(str, command)
        # A model that the forked child collected would wait for threads that the child lacks.
        gc.collect()
        self.child = pexpect.spawn(
            program,
            arguments,
            env=os.environ | english | (env or {}),
            dimensions=(24, 80),
            encoding="utf-8",
            codec_errors="replace",
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def cells(self):
        return [[self._screen.buffer[y][x] for x in range(80)] for y in range(24)]

    @property
    def screen(self):
        return "\n".join("".join(cell.data for cell in row).rstrip() for row in self.cells)

    def read(self, seconds=0.02):
        """Take in what has been written. False once the program has ended."""
        try:
            text = self.child.read_nonblocking(65536, seconds)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.output += text
        if _CAN_SYNCHRONISE in text:
            self.press("\x1b[?2026;2$y")
        # Like a modern terminal, show each frame whole or not at all.
        text, self._unfinished = self._unfinished + text, ""
        if (begun := text.rfind("\x1b[?2026h")) > text.rfind("\x1b[?2026l"):
            text, self._unfinished = text[:begun], text[begun:]
        # pyte draws the tails of the Kitty keyboard protocol's sequences as text.
        self._stream.feed(re.sub(r"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p", "", text))
        return True

    def wait_for(self, pattern):
        """Give the match of a regular expression, once the screen shows it."""
        deadline, running = time.monotonic() + PATIENCE, True
        while not (match := re.search(pattern, self.screen, re.DOTALL)):
            assert running and time.monotonic() < deadline, f"no {pattern!r} in\n{self.screen}"
            running = self.read()
        return match

    def press(self, keys):
        self.child.send(keys)

    def finish(self):
        """Wait for the end, and give the exit status, or minus the signal that killed it."""
        deadline = time.monotonic() + PATIENCE
        while self.read():
            assert time.monotonic() < deadline, f"still running:\n{self.screen}"
        self.child.wait()
        return -self.child.signalstatus if self.child.signalstatus else self.child.exitstatus

    @property
    def is_restored(self):
        typing = termios.ECHO | termios.ICANON | termios.ISIG
        return (
            termios.tcgetattr(self.child.child_fd)[3] & typing == typing
            and self.output.rfind("\x1b[?1049l") >= self.output.rfind("\x1b[?1049h")
            and self.output.rfind("\x1b[?25h") >= self.output.rfind("\x1b[?25l")
        )

    def speak(self, microphone, samples):
        """Keep reading meanwhile, since a full terminal would stall the program."""
        voice = microphone.start_saying(samples)
        while voice.poll() is None and self.read():
            pass
        voice.wait()


def start(*arguments, env=None):
    return Terminal([*COMMAND, *arguments], env)


def enrol_owner(folder, models, user="mei"):
    """Enrol OWNER in a home, with ANSWERS, which they can speak. Gives the recovery codes."""
    clips = [str(row["path"]) for row in dev_clips(set="digits", speaker=OWNER, role="enrol")]
    script = folder.with_name(f"{folder.name}-enrol.toml")
    answers = (f'[[answer]]\nquestion = "{id}"\nvalue = "{text}"\n' for id, text in ANSWERS.items())
    script.write_text(f"{''.join(answers)}[[speech]]\naudio = {clips}\n")
    home = Home(folder, models)
    home.change_settings(challenge="digits")
    if not (models / "campplus.onnx").exists():
        home.change_settings(engine="gmm")
    return enrol_from_script(Authenticator(home), user, script)


def next_prompt(terminal, number, wordings=_WORDINGS):
    """Wait for a login's numbered question, and give the digits that answer it; None if over."""
    shown = terminal.wait_for(rf"(?:question {number}\b(.*)Listening|· done)")[1]
    if shown is None:
        return None
    if challenge := re.search(r"Say these digits: ([\d ]+)", shown):
        return challenge[1].replace(" ", "")
    return next(answer for wording, answer in wordings.items() if wording in shown)


def answer_login(terminal, microphone, speaker, wordings=_WORDINGS):
    """Answer each question rightly, full screen or plain, until the verdict."""
    number = 1
    while digits := next_prompt(terminal, number, wordings):
        terminal.speak(microphone, speaker.digits(digits))
        number += 1
