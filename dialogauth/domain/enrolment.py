"""The steps of an enrolment, as a front end sees them."""

from dataclasses import dataclass
from enum import StrEnum

from dialogauth.domain.questions import Ask, Challenge, Language, Question


@dataclass(frozen=True)
class AskConsent:
    pass


@dataclass(frozen=True)
class ChooseLanguages:
    pass


@dataclass(frozen=True)
class TypeAnswer:
    question: Question
    others: tuple[Question, ...]
    """What could be picked instead."""
    answered: int
    wanted: int
    """More are asked past this while the answers are too easy to guess in sum."""


@dataclass(frozen=True)
class Reading:
    text: str

    def wording(self, language: Language) -> str:
        return self.text


@dataclass(frozen=True)
class Say:
    prompt: Ask | Challenge | Reading
    language: Language


@dataclass(frozen=True)
class Finished:
    pass


Step = AskConsent | ChooseLanguages | TypeAnswer | Say | Finished


class Advice(StrEnum):
    """Why a take had better be recorded again."""

    NO_SPEECH = "no-speech"
    CLIPPED = "clipped"
    DROPOUT = "dropout"
    QUIET = "quiet"
    NOISY = "noisy"
    NOT_RECOGNISED = "not-recognised"
