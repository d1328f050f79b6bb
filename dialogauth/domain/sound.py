"""What a front end learns about the microphone."""

from dataclasses import dataclass
from enum import StrEnum

from dialogauth.domain.errors import Unavailable

LOWEST_RATE, HIGHEST_RATE = 4_000, 768_000
"""The sample rates, in hertz, that a device or a recording may have."""


class Fault(StrEnum):
    NO_PORTAUDIO = "no-portaudio"
    NO_MICROPHONE = "no-microphone"
    NOT_FOUND = "not-found"
    CANNOT_OPEN = "cannot-open"
    LOST = "lost"
    FROZEN = "frozen"
    MUTED = "muted"


class SoundFault(Unavailable):
    """A sound device failed. The front end words it, in the language of its interface."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(f"The sound device failed ({fault}). Run `dialogauth doctor`.")
        self.fault = fault


class Activity(StrEnum):
    READY = "ready"
    """Waiting for the key that starts a recording."""
    LISTENING = "listening"
    MUTED = "muted"
    SPEECH = "speech"
    CHECKING = "checking"
    PLAYING = "playing"
    SPEAKING = "speaking"


@dataclass(frozen=True)
class Status:
    activity: Activity
    level: float = 0.0
    """From 0 for silence to 1 for full scale, even in decibels."""
