"""What one answer shows, and how a login ends."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NoReturn

Seconds = float
Probability = float
LLR = float
"""A natural-log likelihood ratio: above zero favours the owner."""


class Content(StrEnum):
    MATCH = "match"
    MISMATCH = "mismatch"
    UNCLEAR = "unclear"


class Hindrance(StrEnum):
    """What in a login's sound makes the voice hard to judge. It goes by the acoustics alone."""

    NOISE = "noise"
    NEW_MICROPHONE = "new-microphone"
    """Or a new room."""


class Doubt(StrEnum):
    """Why an answer is asked again. None of these may depend on the secret."""

    NO_SPEECH = "no-speech"
    CLIPPED = "clipped"
    DROPOUT = "dropout"
    TOO_NOISY = "too-noisy"
    TALKED_OVER = "talked-over"
    TOO_LONG = "too-long"
    NO_ANSWER = "no-answer"
    HEDGE = "hedge"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Verdict:
    """Whether an answer was right or wrong, or why that cannot be told."""

    content: Content
    doubt: Doubt | None = None

    @classmethod
    def of(cls, *, right: bool, doubt: Doubt | None = None) -> "Verdict":
        """With a doubt the verdict is unclear, whatever `right` is."""
        return unclear(doubt) if doubt else MATCH if right else MISMATCH

    def __bool__(self) -> NoReturn:
        raise TypeError("A verdict has three values. Compare it with MATCH.")


MATCH, MISMATCH = Verdict(Content.MATCH), Verdict(Content.MISMATCH)


def unclear(doubt: Doubt) -> Verdict:
    return Verdict(Content.UNCLEAR, doubt)


@dataclass(frozen=True)
class VoiceEvidence:
    """Calibrated LLRs. Answers of one session are correlated, so they are pooled, not added."""

    pooled: LLR
    """Over every answer so far, this one included."""
    challenges: LLR = 0.0
    """Over the challenges so far and nothing else."""


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    voice: VoiceEvidence | None
    """None where the recording held no usable speech."""
    literal_match: bool = False
    """The enrolled answer is one that is always doubted, such as "thank you", and was said."""


class Outcome(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDECIDED = "undecided"
