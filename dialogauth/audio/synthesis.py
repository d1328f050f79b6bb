"""Reading text aloud, through whichever speech program the system has."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import suppress

from dialogauth.audio.sound_process import Launch
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.questions import Language

_Commands = dict[Language, list[str]]

_SAY: _Commands = {"en": ["say"], "yue": ["say", "-v", "Sinji"]}
_SPEECH_DISPATCHER: _Commands = {
    "en": ["spd-say", "--wait", "--pipe-mode", "--language", "en"],
    "yue": ["spd-say", "--wait", "--pipe-mode", "--language", "yue"],
}
_ESPEAK: _Commands = {
    "en": ["espeak-ng", "--stdin", "-s", "160", "-v", "en"],
    "yue": ["espeak-ng", "--stdin", "-s", "160", "-v", "yue"],
}
_MARKUP = re.compile(r"[^\w,.?:;'()、，。？：-]+")
"""Each program has commands that can be written into the text, such as `[[` and `!-!`."""
_TO_START: Seconds = 5
_SLOWEST: Seconds = 0.5
"""For each character."""


class NoSpeechEngine(Exception):
    """None is installed, or none works."""


class Synthesiser:
    """Text goes by standard input, since other users can read a command line."""

    def __init__(self, launch: Launch = subprocess.Popen) -> None:
        engines = [_SAY] if sys.platform == "darwin" else [_SPEECH_DISPATCHER, _ESPEAK]
        self._engines = [each for each in engines if shutil.which(each["en"][0])]
        self._launch = launch

    @property
    def available(self) -> bool:
        return bool(self._engines)

    def say(self, text: str, language: Language) -> Generator[None, None, None]:
        """Speak for as long as this is iterated over. An engine that fails is not tried again."""
        line = _MARKUP.sub(" ", text).strip() + "\n"
        while self._engines:
            with suppress(OSError):
                if (yield from self._run(self._engines[0][language], line)):
                    return
            del self._engines[0]
        raise NoSpeechEngine

    def _run(self, command: list[str], line: str) -> Generator[None, None, bool]:
        deadline = time.monotonic() + _TO_START + _SLOWEST * len(line)
        with self._start(command) as child:
            assert child.stdin
            try:
                with child.stdin:
                    child.stdin.write(line.encode())
                while child.poll() is None and time.monotonic() < deadline:
                    yield
                return child.poll() == 0
            finally:
                if child.poll() is None and command[0] == "spd-say":
                    # Its server would speak on, into the microphone.
                    with self._start(["spd-say", "--cancel"]) as canceller:
                        with suppress(subprocess.TimeoutExpired):
                            canceller.wait(_TO_START)
                        canceller.kill()
                child.kill()

    def _start(self, command: list[str]) -> "subprocess.Popen[bytes]":
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return self._launch(command, stdin=subprocess.PIPE, start_new_session=True, **quiet)
