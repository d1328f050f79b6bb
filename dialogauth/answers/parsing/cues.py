"""The words around an answer, and what each does to it. The lists are in `prompts/cues.toml`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Literal

import msgspec

from dialogauth.answers.entries import split
from dialogauth.answers.parsing.words import Words, split_words
from dialogauth.domain.files import read_toml, shipped


class Cue(StrEnum):
    HESITATION = "hesitation"
    PARTICLE = "particle"
    FILLER = "filler"
    FRAME = "frame"
    ARTICLE = "article"
    LINK = "link"
    NAMING = "naming"
    CALLING = "calling"
    STRESS = "stress"
    COMMITMENT = "commitment"
    DENIAL = "denial"
    RETRACTION = "retraction"
    NO_OR_NOT = "no-or-not"
    AMENDMENT = "amendment"
    OR = "or"
    AND = "and"
    TURN = "turn"
    CONTRAST = "contrast"
    REASON = "reason"
    ASIDE = "aside"
    DISMISSAL = "dismissal"
    OTHERS = "others"
    FORMER = "former"
    PRESENT = "present"
    QUERY = "query"
    CAPTION = "caption"
    REQUEST = "request"
    UNSURE = "unsure"
    VAGUE = "vague"
    JOINER = "joiner"
    UNIT = "unit"
    LABEL = "label"
    LUNAR = "lunar"
    LEAP = "leap"
    ABOUT = "about"
    SUFFIX = "suffix"
    COUNTED = "counted"
    WITH_SELF = "with-self"
    GROUP = "group"


NOISES = frozenset({Cue.HESITATION, Cue.PARTICLE})
FILLERS = NOISES | {Cue.FILLER}
INTRODUCTIONS = frozenset({Cue.NAMING, Cue.CALLING})
FRAMES = FILLERS | INTRODUCTIONS | {Cue.FRAME, Cue.ABOUT, Cue.ARTICLE, Cue.LINK, Cue.STRESS}
"""Cues that change nothing about a claim."""


class CueTable:
    """Finds the longest cue at a place. A later phrase overrides an earlier one."""

    def __init__(self, phrases: Iterable[tuple[Cue, str]], base: "CueTable | None" = None) -> None:
        self._cues: dict[tuple[str, ...], Cue] = dict(base._cues) if base else {}
        for cue, listed in phrases:
            self._cues |= {_texts(phrase): cue for phrase in split(listed)}
        self._longest = max(map(len, self._cues))

    def find(self, words: Words, start: int, limit: int) -> tuple[Cue, int] | None:
        found = None
        texts: tuple[str, ...] = ()
        for word in words[start : min(limit, start + self._longest)]:
            if texts and word.pause:
                break
            texts += (word.text,)
            if texts in self._cues:
                found = self._cues[texts], start + len(texts)
        return found


class _CueFile(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    stock_phrases: str
    character_clues: str
    cues: dict[Cue, str]
    counting: dict[Cue, str]
    relations: dict[Literal["before", "after", "near", "spans", "sequence"], str]
    number_mishearings: dict[str, str]
    named_days: dict[str, str]
    letters: dict[str, str]
    cantonese: dict[str, str]


@dataclass(frozen=True)
class LanguageData:
    stock_phrases: frozenset[str]
    character_clues: frozenset[str]
    cues: Mapping[Cue, str]
    counting: Mapping[Cue, str]
    """Cues that hold only where people are counted."""
    relations: Mapping[str, frozenset[str]]
    """Words that set one value against another, by kind, and spelled as pieces are."""
    named_days: Mapping[str, list[str]]
    """The names of each date that has one."""
    number_mishearings: Mapping[str, str]
    """From what a recogniser writes to the number that was said."""
    letters: Mapping[str, str]
    """From the name of a letter to the letter."""
    cantonese: Mapping[str, str]
    """From a standard Chinese word to the Cantonese one that was said."""


@cache
def language_data() -> LanguageData:
    file = read_toml(shipped("prompts") / "cues.toml", _CueFile)
    return LanguageData(
        _squashed(file.stock_phrases),
        _squashed(file.character_clues),
        file.cues,
        file.counting,
        {kind: _squashed(phrases) for kind, phrases in file.relations.items()},
        {date: split(names) for date, names in file.named_days.items()},
        *map(_invert, (file.number_mishearings, file.letters, file.cantonese)),
    )


@cache
def common_cues(*, counting: bool) -> CueTable:
    """Where the answer is a number, an article such as 一個 may be that answer."""
    cues = language_data().cues.items()
    return CueTable((cue, listed) for cue, listed in cues if not counting or cue is not Cue.ARTICLE)


def _squashed(phrases: str) -> frozenset[str]:
    return frozenset("".join(_texts(phrase)) for phrase in split(phrases))


def _invert(table: Mapping[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in split(others)}


def _texts(phrase: str) -> tuple[str, ...]:
    return tuple(word.text for word in split_words(phrase))
