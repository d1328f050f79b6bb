"""The front end for screen readers and pipes: whole lines, and no colour or cursor movement."""

import os
import select
import sys
import termios
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import Activity, Status
from dialogauth.domain.text import printable
from dialogauth.ui.front import ENTER, Cancelled, Page, Reply, Typed
from dialogauth.ui.messages import Messages

_LONGEST_LINE = 4096
_READING_SPEED = 15
"""Bytes a second: about 150 English words, or 300 Chinese characters, a minute."""


class PlainFront:
    """Writes to standard error, which leaves standard output to a guarded command."""

    numbering = "plain.choose"

    def __init__(self, messages: Messages) -> None:
        self.reading_time: Seconds = 0
        self.messages = messages
        self._page = Page("", ())
        self._announced: set[Activity] = set()

    def show(self, page: Page) -> None:
        before, self._page, self._announced = self._page, page, set()
        # A screen reader would otherwise repeat these before every question.
        title = page.title if page.title != before.title else ""
        progress = page.progress.label if page.progress and page.progress != before.progress else ""
        print(file=sys.stderr)
        lines = [title, progress, page.notice, *page.headings, page.detail, *page.codes]
        slash = "/" if page.entry else ""
        lines += [f"  {slash}{n}  {label}" for n, label in enumerate(page.menu.values(), 1)]
        if page.keys != before.keys:
            lines += [self._describe(key, label) for key, label in page.keys.items() if label]
        say(*lines)
        self.reading_time = len("".join(lines).encode()) / _READING_SPEED
        if page.meter:
            self.show_status(Status(page.meter))

    def show_status(self, status: Status) -> None:
        # Announcing that speech has begun would make a screen reader talk over it.
        if status.activity not in {*self._announced, Activity.SPEECH, Activity.SPEAKING}:
            self._announced.add(status.activity)
            say(self.messages(f"activity.{status.activity}"))

    def poll(self) -> Reply | None:
        # Piped input is left for the pages that wait, and for a guarded command.
        if os.isatty(0) and select.select([0], [], [], 0)[0]:
            return self._interpret(_read_line())
        return None

    def wait(self) -> Reply:
        page = self._page
        with _echo(page.entry != "hidden"):
            while True:
                if not page.keys:
                    prompt = self.messages("plain.type" if page.entry else "plain.choose")
                    print(prompt, end=" ", file=sys.stderr, flush=True)
                if (reply := self._interpret(_read_line())) is not None:
                    return reply

    def check(self) -> None:
        """Leaving is a signal here, which raises by itself."""

    def conclude(self, page: Page) -> None:
        self.show(page)

    def _describe(self, key: str, label: str) -> str:
        return self.messages(
            "plain.enter" if key == ENTER else "plain.letter", key=key, label=label
        )

    def _interpret(self, line: str) -> Reply | None:
        page = self._page
        # A Chinese input method types full-width digits and letters.
        command = unicodedata.normalize("NFKC", line).lower()
        slash = "/" if page.entry else ""
        replies = {f"{slash}{number}": reply for number, reply in enumerate(page.menu, 1)}
        if page.entry:
            return replies.get(command, Typed(line) if line else None)
        replies |= {key: key for key in page.keys}
        return replies.get(command or ("1" if page.menu else ENTER))


def say(*lines: str) -> None:
    for line in printable("\n".join(filter(None, lines)), keep_lines=True).splitlines():
        if os.isatty(2):
            # Left to the terminal, a line would break in the middle of a word.
            width = os.get_terminal_size(2).columns or 80
            line = textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        print(line, file=sys.stderr, flush=True)


def _read_line() -> str:
    """Read byte by byte, so that nothing past the line is taken from a guarded command."""
    line = b""
    while not line.endswith(b"\n"):
        if not (byte := os.read(0, 1)):
            break
        line += byte
        if len(line) > _LONGEST_LINE:
            raise Cancelled
    if not line:
        raise Cancelled
    return line.decode(sys.stderr.encoding, "replace").strip()


@contextmanager
def _echo(wanted: bool) -> Iterator[None]:
    if wanted or not os.isatty(0):
        yield
        return
    before, hidden = termios.tcgetattr(0), termios.tcgetattr(0)
    hidden[3] = hidden[3] & ~termios.ECHO | termios.ECHONL
    try:
        termios.tcsetattr(0, termios.TCSANOW, hidden)
        yield
    finally:
        termios.tcsetattr(0, termios.TCSANOW, before)
