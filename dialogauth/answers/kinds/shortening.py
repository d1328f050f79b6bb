"""The shorter ways to give a name: its distinctive part, without a title or a sponsor."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dialogauth.answers.parsing.phonetics import alike
from dialogauth.answers.parsing.words import Words, as_written, split_words
from dialogauth.answers.terms import QuestionTerms

_OWNER = re.compile(
    r"(?:(?:my|our) [\w -]+?|mum|mom|mother|dad|father|gran\w*|nana)'s |\w{2,6}[嘅的](?=..)", re.I
)
_HOUSE_NUMBER = re.compile(r"^(?:no\.? ?)?\d+[a-z]?,? +(?=\w+ \w)|(?<=[街道路里徑])\d+號$", re.I)
_SUBTITLE = re.compile(r"(.{4,}?)(?:[:：]|之(?=..))")
_INTRODUCED = re.compile(r"(?:[Mm]y|[Oo]ur)(?: [a-z]+)+ ([A-Z].+)")
_NOT_IN_INITIALS = ("the", "of", "and", "for")
_FEWEST_INITIALS = 3
_LONG_WORD = 9


def without_owner(words: Words) -> Words:
    """Whose dish it is, as in "my mum's steamed fish", is no part of its name."""
    text = as_written(words)
    owner = _OWNER.match(text)
    return split_words(text[owner.end() :]) if owner else words


def with_each_prefix(name: Words, terms: QuestionTerms) -> list[Words]:
    """A prefix may be left out or added, but not changed. The bare name comes first."""
    groups, bare, longest = terms.prefixes, name, 0
    for group in terms.prefixes:
        for prefix in group:
            rest = name[len(prefix) :]
            distinctive = len(rest) > 1 or (rest and (not rest[0].chinese or not prefix[0].chinese))
            if distinctive and len(prefix) > longest and alike(name[: len(prefix)], prefix):
                groups, bare, longest = [group], rest, len(prefix)
    return [bare, *([*prefix, *bare] for group in groups for prefix in group)]


def initials(words: Words) -> str:
    """Empty where there are too few to stand for the name."""
    letters = "".join(word.text[0] for word in words if word.text not in _NOT_IN_INITIALS)
    return letters if letters.isascii() and len(letters) >= _FEWEST_INITIALS else ""


def clippings(name: Words) -> Iterator[Words]:
    """A long name's long last word may be cut short, as in "St Paul's Co-ed"."""
    *start, last = name
    if len(start) > 1 and len(last.text) >= _LONG_WORD:
        yield from ([*start, replace(last, text=last.text[:length])] for length in (2, 3, 4))


def main_parts(name: str) -> Iterator[Words]:
    """A title without its subtitle, and the name in "my rabbit Clover"."""
    if found := _SUBTITLE.match(name) or _INTRODUCED.match(name):
        yield split_words(found[1])


def without_house_number(address: str) -> str:
    return _HOUSE_NUMBER.sub("", address)
