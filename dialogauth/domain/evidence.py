"""What one answer shows, and how a login ends."""

from dataclasses import dataclass
from enum import StrEnum

Seconds = float
Probability = float
LogRatio = float
"""A natural-log likelihood ratio: above zero favours the owner."""


class Content(StrEnum):
    MATCH = "match"
    MISMATCH = "mismatch"
    UNCLEAR = "unclear"


class Doubt(StrEnum):
    """Why an answer is asked again. None of these may depend on the secret."""

    NO_SPEECH = "no-speech"
    CLIPPED = "clipped"
    DROPOUT = "dropout"
    TOO_LONG = "too-long"
    NO_ANSWER = "no-answer"
    HEDGE = "hedge"
    INCOMPLETE = "incomplete"


Verdict = Doubt | bool
"""Whether the answer was right, or the reason why that cannot be told."""


def content_of(verdict: Verdict) -> Content:
    if isinstance(verdict, Doubt):
        return Content.UNCLEAR
    return Content.MATCH if verdict else Content.MISMATCH


@dataclass(frozen=True)
class VoiceEvidence:
    """Calibrated ratios. Answers of one sitting are correlated, so they are pooled, not added."""

    pooled: LogRatio
    """Over every answer so far, this one included."""
    challenges: LogRatio = 0.0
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
