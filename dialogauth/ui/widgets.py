"""A page, drawn with Textual."""

import re
from collections.abc import Mapping
from itertools import zip_longest

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from dialogauth.domain.sound import Activity, Status
from dialogauth.domain.text import printable
from dialogauth.ui.front import Page, Progress
from dialogauth.ui.messages import Messages

_METER_CELLS, _PROGRESS_CELLS = 40, 30
_COMMAND = "`[^`]*`"
_TOO_LOUD = 0.93
_FALL = 0.07
"""How far the meter falls in one frame. It rises at once and falls gently."""


def _text(text: str, classes: str) -> Static:
    return Static(
        Content(printable(text, keep_lines=True)).highlight_regex(_COMMAND, style="$text-primary"),
        classes=classes,
    )


def _bar(share: float, cells: int, glyph: str, style: str) -> Content:
    """The two parts differ in shape, so that it can be read without colour."""
    filled = round(min(share, 1) * cells)
    return Content.assemble((glyph * filled, style), ("·" * (cells - filled), "dim"))


def numbered(page: Page) -> dict[str, str]:
    """The replies that one digit chooses. Beside an entry, a digit would be typed into it."""
    return {} if page.entry else dict(zip("123456789", page.menu, strict=False))


class Meter(Widget):
    """How loud the microphone is, and what the program is doing."""

    def __init__(self, messages: Messages, status: Status) -> None:
        super().__init__()
        self._messages, self._status = messages, status

    def follow(self, status: Status) -> None:
        status = Status(status.activity, max(status.level, self._status.level - _FALL))
        if status != self._status:
            self._status = status
            self.refresh()

    def render(self) -> Content:
        activity, level = self._status.activity, self._status.level
        colour = "$text-warning" if level > _TOO_LOUD else "$text-success"
        state = "$text-warning" if activity is Activity.MUTED else "$text-accent"
        label = self._messages(f"activity.{activity}")
        return Content.assemble(_bar(level, _METER_CELLS, "█", colour), "\n", (label, state))


class PageView(Vertical):
    def __init__(self, page: Page, messages: Messages, status: Status) -> None:
        super().__init__(classes=page.tone)
        self.page, self._messages, self._status = page, messages, status

    def compose(self) -> ComposeResult:
        page = self.page
        with Horizontal(id="top"):
            yield _text("dialogauth", "brand")
            yield _text(page.title, "title")
        with VerticalScroll(id="middle", can_focus=False), Vertical(id="card"):
            yield from self._content()
            yield from self._controls()
        if page.progress:
            yield Static(_progress(page.progress), id="progress")
        yield Static(_hints(self._keys()), id="hints")

    def _content(self) -> ComposeResult:
        page = self.page
        for place, (heading, words) in enumerate(zip_longest(page.headings, page.words)):
            if words:
                yield _text(re.split("[:：]", heading)[0], "lead" if place else "")
                yield _text(words, "words")
            else:
                yield _text(heading, "translation" if place else "heading")
        if page.digits:
            from textual.widgets import Digits

            yield Digits(" ".join(page.digits))
        if page.detail:
            yield _text(page.detail, "detail" if page.meter or page.entry else "detail prose")
        if page.codes:
            rows = (page.codes[first : first + 2] for first in range(0, len(page.codes), 2))
            yield _text("\n".join("      ".join(row) for row in rows), "codes")
        if page.notice:
            yield _text(page.notice, "notice")

    def _controls(self) -> ComposeResult:
        page = self.page
        if page.meter:
            yield Meter(self._messages, self._status)
        # A login needs neither of these, and importing them would delay its first question.
        if page.entry:
            from textual.widgets import Input

            yield Input(password=page.entry == "hidden", max_length=200)
        if page.menu:
            from textual.widgets import OptionList

            labels = zip_longest(numbered(page), page.menu.values(), fillvalue="·")
            yield OptionList(
                *(
                    Content(f" {mark}  {printable(label, keep_lines=True)}")
                    for mark, label in labels
                )
            )

    def _keys(self) -> dict[str, str]:
        page, messages = self.page, self._messages
        keys = {key.capitalize(): label for key, label in page.keys.items() if label}
        if page.entry or page.menu:
            keys["Enter"] = messages("keys.confirm")
        if page.menu:
            keys["Tab" if page.entry else "↑↓"] = messages(
                "keys.more" if page.entry else "keys.move"
            )
        return keys | {"Esc": messages("keys.cancel")}


def _progress(progress: Progress) -> Content:
    bar = _bar(progress.share, _PROGRESS_CELLS, "━", "$text-primary")
    return Content.assemble(bar, "  ", progress.label)


def _hints(keys: Mapping[str, str]) -> Content:
    hints = [Content.assemble((key, "bold $text-accent"), " ", text) for key, text in keys.items()]
    return Content("   ").join(hints)
