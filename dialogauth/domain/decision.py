"""The rivals to "this is the owner", and the settings of the rule that weighs them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import log

from dialogauth.domain.evidence import LLR, Outcome, Probability, Verdict
from dialogauth.domain.questions import Prompt, Request
from dialogauth.domain.settings import Level


class Rival(StrEnum):
    STRANGER = "stranger"
    INSIDER = "insider"
    """Knows every answer, and has another voice."""
    SOUND_ALIKE = "sound-alike"
    """Has the voice, and guesses the answers."""
    REPLAYER = "replayer"
    """Has recordings of the owner's answers, but not of the challenge."""


LIMITS: Mapping[Level, Mapping[Rival, Probability]] = {
    Level.STANDARD: {Rival.INSIDER: 0.005, Rival.SOUND_ALIKE: 0.005, Rival.REPLAYER: 0.05},
    Level.STRICT: {Rival.INSIDER: 0.001, Rival.SOUND_ALIKE: 0.001, Rival.REPLAYER: 0.01},
}
"""How often each rival may be accepted."""

CHALLENGE = "challenge"


@dataclass(frozen=True)
class CheckRates:
    """The answer check's error rates on one kind of answer."""

    missed: Probability
    """A right answer is called wrong."""
    unclear: Probability
    """A right answer is asked for again."""
    false_match: Probability
    """An unrelated answer is called right."""


@dataclass(frozen=True)
class Policy:
    weights: Mapping[Rival, float]
    accept_at: LLR
    reject_at: LLR
    voice_cap: LLR
    """The largest voice LLR, of either sign, that the calibration's trials support."""
    checks: Mapping[str, CheckRates]
    """By kind of question, and for `CHALLENGE`."""

    @property
    def voice_threshold(self) -> LLR:
        """The voice LLR that is enough to rule out the insider alone."""
        return self.accept_at + log(self.weights[Rival.INSIDER])


class Purpose(StrEnum):
    """Why a prompt was chosen."""

    OPENING = "every login has a profile question"
    FRESHNESS = "every login has a challenge"
    AGAIN = "the last answer could not be judged"
    VOICE = "the insider is the strongest rival, so draw a long answer"
    KNOWLEDGE = "a sound-alike could have guessed so far, so ask what is hard to guess"
    LIVENESS = "the replayer is the strongest rival, so give another challenge"
    ONLY_CHOICE = "nothing better is left to ask"


class Ending(StrEnum):
    """Why a login stopped. Only replay may show this."""

    CONVINCED = "every rival is ruled out"
    NOT_THE_OWNER = "the voice or the challenge is plainly not the owner's"
    WRONG_ANSWERS = "two answers were wrong"
    LOW_SCORE = "the fused score fell to the lower threshold"
    TOO_LITTLE_KNOWN = "the questions that are left could not rule out guessing"
    TOO_UNCLEAR = "three answers could not be judged"
    STILL_UNSURE = "it is still unsure, and may ask no more"
    EXPIRED = "an answer came after its deadline"
    STOPPED = "the speaker asked to stop"
    RAN_OUT = "the script ran out"

    @property
    def outcome(self) -> Outcome:
        if self is Ending.CONVINCED:
            return Outcome.ACCEPT
        return Outcome.UNDECIDED if self is Ending.RAN_OUT else Outcome.REJECT


@dataclass(frozen=True)
class Turn:
    """One answer and all that followed from it. Only replay may show this."""

    prompt: Prompt
    purpose: Purpose
    verdict: Verdict
    llrs: Mapping[Rival, LLR]
    fused: LLR
    request: Request | None = None
    """What was asked for instead. Such a turn is no answer, and changes no score."""


@dataclass(frozen=True)
class Past:
    """What a person's earlier logins leave for the next."""

    pinned: tuple[str, ...] = ()
    """The questions of those that failed, to be asked first and in this order."""
    spare: str | None = None
    """The question that one of those got by asking for another. No other is given."""
    last_asked: tuple[str, ...] = ()
    """The questions of the last that was accepted, which may have been overheard."""
    words: tuple[str, ...] = ()
    """Of recent challenges, the latest last."""
