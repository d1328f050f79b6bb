"""Checking an enrolment recording while its speaker is still there to make a better one."""

from dataclasses import dataclass, field

from dialogauth.audio.quality import Decibels, Speech, Unusable, assess
from dialogauth.audio.utterance import Utterance
from dialogauth.domain.enrolment import Advice
from dialogauth.domain.evidence import Seconds

_QUIET: Decibels = -48
_NOISY: Decibels = 14
_SPOILING: Decibels = 24
"""Noise that is 15 dB below the mean of speech is about 21 dB below its loud parts."""


@dataclass(frozen=True)
class Take:
    """A recording that has been checked, and not yet kept."""

    utterance: Utterance
    speech: Speech | None
    advice: tuple[Advice, ...]
    heard: str = field(default="", repr=False)
    wording: str | None = field(default=None, repr=False)
    """Another answer than the typed one, which its speaker may confirm as a way to give it."""

    @property
    def seconds(self) -> Seconds:
        return self.speech.seconds if self.speech else 0

    @property
    def usable(self) -> bool:
        return self.speech is not None


def look_over(utterance: Utterance) -> Take:
    speech = assess(utterance)
    if isinstance(speech, Unusable):
        return Take(utterance, None, (Advice(speech.reason),))
    faults = {Advice.QUIET: speech.level < _QUIET, Advice.NOISY: is_noisy(speech)}
    return Take(utterance, speech, tuple(advice for advice, found in faults.items() if found))


def is_noisy(speech: Speech) -> bool:
    return speech.snr < _NOISY or speech.clearance < _SPOILING
