"""Finding answers among words, by spelling and then by sound."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dialogauth.answers.parsing.phonetics import alike, phonemes, romanises, syllables
from dialogauth.answers.parsing.words import Words, split_words, squash

_SPLIT_WORDS = 2
"""How many more words a recogniser may make of a phrase, as in "Lark spur"."""


@dataclass(frozen=True)
class Found:
    name: str
    end: int
    exact: bool


class Lexicon:
    def __init__(
        self, forms: Mapping[str, Sequence[Words]], *, plurals: bool, romanised: bool = False
    ) -> None:
        """Take every way to say each answer, by the answer's name.

        With `romanised`, each may also be said in the other script.
        """
        self._plurals, self._romanised = plurals, romanised
        self._forms = [(name, form) for name, ways in forms.items() for form in ways if form]
        self._longest = max((len(form) for _, form in self._forms), default=0) + _SPLIT_WORDS
        self._spellings = {
            spelling: name
            for name, form in self._forms
            for spelling in _inflections(form, plurals=plurals)
        } | {squash(form): name for name, form in self._forms}

    @classmethod
    def of_texts(cls, forms: Mapping[str, Sequence[str]], *, plurals: bool) -> "Lexicon":
        words = {name: [split_words(way) for way in ways] for name, ways in forms.items()}
        return cls(words, plurals=plurals)

    def find(self, words: Words, start: int) -> Found | None:
        """The longest answer that begins here; of two as long, the one that is spelled so."""
        end = start + 1
        while end < min(len(words), start + self._longest) and not _broken(words, end):
            end += 1
        for stop in range(end, start, -1):
            phrase = words[start:stop]
            if name := self._spellings.get(squash(phrase)) or self._owner(phrase):
                return Found(name, stop, exact=True)
            if name := self._sounded(phrase) or self._in_other_script(phrase):
                return Found(name, stop, exact=False)
        return None

    def _owner(self, phrase: Words) -> str | None:
        return self._spellings.get(squash(phrase)[:-1]) if _possessive(phrase) else None

    def _sounded(self, phrase: Words) -> str | None:
        if any(word.chinese for word in phrase):
            sounds = syllables(phrase[0]) or {""}
            candidates = [entry for sound in sounds for entry in self._by_syllable[sound]]
            names = {name for name, form in candidates if alike(form, phrase)}
        else:
            names = {name for way in phonemes(phrase) for name in self._by_phonemes.get(way, ())}
        return names.pop() if len(names) == 1 else None

    def _in_other_script(self, phrase: Words) -> str | None:
        forms = self._forms if self._romanised else ()
        return next((name for name, form in forms if romanises(form, phrase)), None)

    @cached_property
    def _by_phonemes(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for name, form in self._forms:
            if not any(word.chinese for word in form):
                endings = [form[-1].text, *_inflections(form[-1:], plurals=self._plurals)]
                for ending in endings:
                    for way in phonemes([*form[:-1], replace(form[-1], text=ending)]):
                        index[way].add(name)
        return index

    @cached_property
    def _by_syllable(self) -> dict[str, list[tuple[str, Words]]]:
        index = defaultdict(list)
        for name, form in self._forms:
            for sound in syllables(form[0]) or {""}:
                index[sound].append((name, form))
        return index


def _broken(words: Words, place: int) -> bool:
    return words[place].pause and not words[place].gap.isspace()


def _possessive(phrase: Words) -> bool:
    return phrase[-1].written.casefold().endswith("'s")


def _inflections(form: Words, *, plurals: bool) -> Iterator[str]:
    text = squash(form)
    if _possessive(form):
        yield text[:-1]
    elif plurals and text.isascii() and text[-1].isalpha() and len(text) > 2:
        if text.endswith("ies"):
            yield text[:-3] + "y"
        if text.endswith(("oes", "ches", "shes")):
            yield text[:-2]
        elif text.endswith("s") and not text.endswith(("ss", "us", "is")):
            yield text[:-1]
        yield text + "s"
        if text.endswith(("o", "ch", "sh", "s", "x")):
            yield text + "es"
        if text.endswith("y"):
            yield text[:-1] + "ies"
