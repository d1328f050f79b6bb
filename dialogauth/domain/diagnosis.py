"""Why a login failed. Only the key's holder may see this: it tells if a guess was right."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Cause(StrEnum):
    VOICE = "voice"
    ANSWERS = "answers"
    CHALLENGE = "challenge"
    SOUND = "sound"
    ABANDONED = "abandoned"


class Sign(StrEnum):
    """What else the login showed."""

    NONE = "none"
    NEW_MICROPHONE = "new-microphone"
    LEAKED = "leaked"
    """Right answers, in a voice that is plainly another's."""
    GUESSED = "guessed"
    """The owner's voice, and no answer right."""
    STRANGER = "stranger"
    """Plainly another voice, without the answers."""


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    sign: Sign = Sign.NONE


@dataclass(frozen=True)
class News:
    """What an owner is told once they are accepted."""

    last_login: datetime | None
    failures: int
    """Attempts since then, by voice or by code."""
    leaked: bool
    """Whether one of them gave right answers in another voice."""
