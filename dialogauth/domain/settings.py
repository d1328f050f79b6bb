"""What an administrator can change in `settings.toml`."""

from enum import StrEnum
from typing import Literal

import msgspec

from dialogauth.domain.questions import Language


class Level(StrEnum):
    STANDARD = "standard"
    STRICT = "strict"


class Order(StrEnum):
    ADAPTIVE = "adaptive"
    RANDOM = "random"
    FIXED = "fixed"
    PATH = "path"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    level: Level = Level.STANDARD
    order: Order = Order.RANDOM
    challenge: Literal["words", "digits"] = "words"
    engine: Literal["auto", "gmm"] = "auto"
    """`auto` enrols with `gmm+neural` where its model can be had."""
    recogniser: str | None = None
    """A Whisper checkpoint, by hub name or folder."""
    banks: tuple[str, ...] = ()
    """Further question banks, as files or folders."""
    database: str | None = None
    """A PostgreSQL URL, in place of the SQLite file."""
    key_file: str | None = None
    microphone: str | None = None
    push_to_talk: bool = False
    speak: bool = False
    """For everybody. A person may also choose it for themselves."""
    interface: Language | None = None
    """Overrides the locale."""
