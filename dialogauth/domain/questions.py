"""What a person can be asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Language = Literal["en", "yue"]
LANGUAGES: tuple[Language, ...] = ("en", "yue")
_LANGUAGE_NAMES = {"english": "en", "cantonese": "yue", "zh": "yue", "zh-hk": "yue"}


def language_tag(typed: str) -> str:
    """The usual tag of a language, however it was written."""
    name = typed.strip().casefold()
    return _LANGUAGE_NAMES.get(name, name)


class Kind(StrEnum):
    CHOICE = "choice"
    DATE = "date"
    DIGITS = "digits"
    NUMBER = "number"
    TEXT = "text"


@dataclass(frozen=True)
class Question:
    id: str
    kind: Kind
    text: Mapping[Language, str]
    long_text: Mapping[Language, str]
    """A wording that draws a whole sentence, for when the voice is the doubt."""
    follow_ups: tuple[str, ...] = ()
    colleagues_know: bool = False
    """Whether the answer is seldom a secret in an office."""


@dataclass(frozen=True)
class Ask:
    """Answer a profile question."""

    question: Question
    at_length: bool = False

    def wording(self, language: Language) -> str:
        return (self.question.long_text if self.at_length else self.question.text)[language]


@dataclass(frozen=True)
class Challenge:
    """Say these fresh digits."""

    digits: str

    def wording(self, language: Language) -> str:
        lead = {"en": "Say these digits: ", "yue": "請逐個讀出呢啲數字："}[language]
        return lead + " ".join(self.digits)


Prompt = Ask | Challenge
