"""What a person can be asked."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

import msgspec

from dialogauth.domain.errors import BadInput

Language = Literal["en", "yue"]
LANGUAGES: tuple[Language, ...] = ("en", "yue")
_LONGEST_CHALLENGE = 200
_CHALLENGE_WORDINGS = {
    ("en", True): ("Say these digits: ", " "),
    ("yue", True): ("請逐個讀出呢啲數字：", " "),
    ("en", False): ("Say these words: ", ", "),
    ("yue", False): ("請讀出呢幾個詞語：", "、"),
}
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
    recordings: Mapping[Language, str] = field(default_factory=dict)
    """Audio files in which someone asks it."""


class Ask(msgspec.Struct, frozen=True, tag=True):
    """Answer a profile question."""

    question: Question
    at_length: bool = False

    def wording(self, language: Language) -> str:
        return (self.question.long_text if self.at_length else self.question.text)[language]


class Challenge(msgspec.Struct, frozen=True, tag=True):
    """Say these fresh digits, or the fresh words of either language."""

    digits: str = ""
    english: tuple[str, ...] = ()
    cantonese: tuple[str, ...] = ()

    @classmethod
    def of_text(cls, text: str) -> "Challenge":
        """The same words, whichever language they are asked for in."""
        words = tuple(re.findall(r"\w+(?:['’]\w+)*", unicodedata.normalize("NFKC", text)))
        if not words or len(text) > _LONGEST_CHALLENGE:
            raise BadInput(f"A challenge needs some words, in {_LONGEST_CHALLENGE} characters.")
        return cls(english=words, cantonese=words)

    def words(self, language: Language) -> tuple[str, ...]:
        return tuple(self.digits) or (self.english if language == "en" else self.cantonese)

    def wording(self, language: Language) -> str:
        lead, between = _CHALLENGE_WORDINGS[language, bool(self.digits)]
        return lead + between.join(self.words(language))


Prompt = Ask | Challenge


class Request(StrEnum):
    """What a person may ask for in place of answering."""

    REPEAT = "repeat"
    WAIT = "wait"
    ANOTHER = "another"
    HELP = "help"
    ENGLISH = "english"
    CANTONESE = "cantonese"
    STOP = "stop"


SWITCHES: Mapping[Request, Language] = {Request.ENGLISH: "en", Request.CANTONESE: "yue"}
