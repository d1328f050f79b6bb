"""The schema of a question bank file."""

import re
from collections.abc import Container
from pathlib import Path
from typing import Annotated

import msgspec

from dialogauth.domain.questions import Kind, Language, Question

Id = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9-]*\Z", max_length=60)]
Line = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=300)]
Phrases = Annotated[str, msgspec.Meta(pattern=r"\w")]
"""Words and phrases with commas between them."""
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


def split(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in re.split("[,，、\n]", phrases) if phrase.strip()]


class _Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Wording(_Entry, frozen=True):
    en: Line
    yue: Line

    def by_language(self) -> dict[Language, str]:
        return {"en": self.en, "yue": self.yue}


class VocabularyEntry(_Entry, frozen=True):
    answers: Annotated[tuple[Phrases, ...], msgspec.Meta(min_length=1)]
    """Each entry lists the ways to say one answer. The first is its canonical name."""
    shares: dict[str, Share] = {}
    """The share of people who give each answer, by its canonical name."""
    ignore: str = ""
    """Phrases that contain an answer without giving it."""
    compounds: bool = False
    """Whether an unknown word before an answer makes it another, as "oat" does to "milk"."""
    complete: bool = False
    """Whether no other answer is possible, as with the days of the week."""

    def fault(self) -> str | None:
        owners: dict[str, str] = {}
        for name, *forms in map(split, self.answers):
            for form in (name, *forms):
                if owners.setdefault(form.casefold(), name) != name:
                    return f"{form!r} is under both {owners[form.casefold()]!r} and {name!r}"
        if strays := self.shares.keys() - owners.values():
            return f"{min(strays)!r} has a share, but is not the first phrase of an answer"
        return "its shares add up to more than 1" if sum(self.shares.values()) > 1.001 else None


class QuestionEntry(_Entry, frozen=True):
    id: Id
    kind: Kind
    ask: Wording
    ask_long: Wording | None = None
    audio: dict[Language, Line] = {}
    """Files in which someone asks it."""
    follow_ups: tuple[Id, ...] = ()
    vocabulary: Id | None = None
    guessability: Share = 0.05
    """The guessability of an answer that has no share of its own."""
    about: str = ""
    """Words that people say around the answer, such as "colour"."""
    suffixes: tuple[Phrases, ...] = ()
    """Endings of a free-text answer that may be left out but not changed, such as "road"."""
    prefixes: tuple[Phrases, ...] = ()
    """The same at its start, such as a title or a school's sponsor."""
    within: Id | None = None
    """A vocabulary of places that may be named just before the answer."""
    institutions: bool = False
    """Whether answers may be given by their initials."""
    counted: str = ""
    """Nouns whose numbers add up to the answer, such as "brother"."""
    names: bool = False
    """Whether answers are names, so that Lucas is not the plural of Luca."""
    colleagues_know: bool = False
    past: bool = False
    """Whether "I used to" introduces the answer, and "now" does not."""

    def leading_to(self, kept: Container[str]) -> "QuestionEntry":
        """Drop the follow-ups that have been retired."""
        follow_ups = tuple(name for name in self.follow_ups if name in kept)
        return msgspec.structs.replace(self, follow_ups=follow_ups)

    def found_in(self, folder: Path) -> "QuestionEntry":
        """Its recordings are named from its bank's folder."""
        audio = {language: str(folder / file) for language, file in self.audio.items()}
        return msgspec.structs.replace(self, audio=audio)

    def question(self) -> Question:
        long = self.ask_long or self.ask
        return Question(
            self.id,
            self.kind,
            self.ask.by_language(),
            long.by_language(),
            self.follow_ups,
            self.colleagues_know,
            self.audio,
        )


class BankFile(_Entry, frozen=True):
    question: tuple[QuestionEntry, ...] = ()
    vocabulary: dict[Id, VocabularyEntry] = {}
    retire: tuple[Id, ...] = ()
