"""What a flow may ask of a front end: show a page, and hand back what the person did."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from dialogauth.domain.errors import DialogAuthError
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import Activity, Status
from dialogauth.ui.messages import Messages

ENTER = "enter"
Tone = Literal["neutral", "good", "bad"]


class Cancelled(DialogAuthError):
    """The person left. Every call on a front end raises this from then on."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Expired(DialogAuthError):
    """The person came back to a login after its deadline."""


@dataclass(frozen=True)
class Progress:
    share: float
    label: str


@dataclass(frozen=True, repr=False)
class Page:
    """One screenful, in reading order. All of it is plain text, never markup."""

    title: str
    headings: tuple[str, ...]
    tone: Tone = "neutral"
    digits: str = ""
    """Drawn large, where that can be done. The headings hold them too."""
    words: tuple[str, ...] = ()
    """The same for a challenge of words: a line for each language."""
    recording: str | None = None
    """A file in which someone reads the first heading."""
    detail: str = ""
    codes: tuple[str, ...] = ()
    codes_aloud: bool = False
    notice: str = ""
    entry: Literal["shown", "hidden"] | None = None
    menu: Mapping[str, str] = field(default_factory=dict)
    """Labels by reply. The first is the default."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """Labels by key, on a page that listens: `ENTER` or a letter. Empty ones are not listed."""
    meter: Activity | None = None
    """What the level meter says at first, on a page that has one."""
    progress: Progress | None = None


@dataclass(frozen=True, repr=False)
class Typed:
    text: str


Reply = str | Typed


class Front(Protocol):
    messages: Messages

    @property
    def numbering(self) -> str:
        """Names the message that says how to choose from a menu."""

    @property
    def reading_time(self) -> Seconds:
        """How long a screen reader may take over the present page."""

    def check(self) -> None:
        """Raise `Cancelled` if the person has left."""

    def show(self, page: Page) -> None:
        """Return once the page is on screen."""

    def show_status(self, status: Status) -> None: ...

    def poll(self) -> Reply | None:
        """Give a reply to the present page, if there is one already."""

    def wait(self) -> Reply: ...

    def conclude(self, page: Page) -> None:
        """Show a last page, whose words stay on the terminal."""


def ask(front: Front, page: Page) -> Reply:
    front.show(page)
    return front.wait()
