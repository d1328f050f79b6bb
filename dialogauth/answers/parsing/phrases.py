"""Whether a recogniser could have written one phrase for another."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from string import ascii_uppercase

from dialogauth.answers.parsing.cues import language_data
from dialogauth.answers.parsing.numerals import Numeral, digits_of, read_numerals
from dialogauth.answers.parsing.phonetics import alike
from dialogauth.answers.parsing.pieces import Piece, words_of
from dialogauth.answers.parsing.spelling import spell_digits, spell_number, spell_pairs
from dialogauth.answers.parsing.words import Word, Words, as_written, simplify, split_words
from dialogauth.domain.questions import LANGUAGES

_ROMAN = {
    numeral: str(value)
    for value, numeral in enumerate(["II", "III", "IV", "V", "VI", "VII", "VIII", "IX"], 2)
}
_CAPITALS = frozenset(ascii_uppercase)
_FEWEST_LETTERS = 3
_READINGS: list[Callable[[str], str]] = [
    *(
        partial(spell, language=each)
        for spell in (spell_digits, spell_number)
        for each in LANGUAGES
    ),
    spell_pairs,
]


def same_phrase(one: Words, other: Words) -> bool:
    if not one or not other:
        return False
    if alike(one, other):
        return True
    if any(word.chinese for word in (*one, *other)):
        return alike(_to_cantonese(one), _to_cantonese(other))
    return _in_figures(one) == _in_figures(other)


def spell_out(words: Words) -> list[Word]:
    """Write a name as it is said: "5" and "V" as "five", and "M O C H I" as one word."""
    words, spelled = _without_explanations(_with_letters_joined(words)), []
    for place, word in enumerate(words):
        figures = _ROMAN.get(word.written, word.text) if place and not word.pause else word.text
        if not figures.isdecimal():
            spelled.append(word)
            continue
        chinese = any(other.chinese for other in words[max(place - 1, 0) : place + 2])
        first, *rest = split_words(spell_number(figures, "yue" if chinese else "en").title())
        spelled += [replace(first, gap=word.gap, pause=word.pause), *rest]
    return spelled


def number_readings(words: Words) -> list[Words]:
    """A name with its numbers read in each usual way, as 2046 is "twenty forty-six" or 二零四六."""
    pieces = read_numerals([Piece((word,)) for word in words])
    readings: list[Words] = []
    for spell in _READINGS:
        reading: list[Word] = []
        for is_number, run in groupby(pieces, _is_cardinal):
            parts = list(run)
            reading += split_words(spell(digits_of(parts))) if is_number else words_of(parts)
        readings.append(reading)
    return readings


def is_all_numerals(words: Words) -> bool:
    return all(map(_is_cardinal, read_numerals([Piece((word,)) for word in words])))


def _is_cardinal(piece: Piece) -> bool:
    return isinstance(piece.value, Numeral) and not piece.value.ordinal


def _with_letters_joined(words: Words) -> list[Word]:
    joined: list[Word] = []
    for are_letters, run in groupby(words, lambda word: word.written in _CAPITALS):
        first, *rest = run
        if are_letters and len(rest) >= _FEWEST_LETTERS - 1:
            written = "".join(word.written for word in (first, *rest))
            first, rest = replace(first, text=written.lower(), written=written), []
        joined += [first, *rest]
    return joined


def _without_explanations(words: Words) -> list[Word]:
    """耳東陳 and 陳皮嘅陳 say which character is meant."""
    kept: list[Word] = []
    for word in words:
        example = [earlier.text for earlier in kept[-3:]]
        clues = (
            n
            for n in (3, 2)
            if "".join(example[-n:]) + word.text in language_data().character_clues
        )
        by_example = example[2:] in (["嘅"], ["的"]) and word.text in example[:2]
        if length := min(3 if by_example else next(clues, 0), len(kept)):
            first, kept = kept[-length], kept[:-length]
            word = replace(word, pause=first.pause, gap=first.gap, explained=True)
        kept.append(word)
    return kept


def _to_cantonese(words: Words) -> Words:
    """Undo a recogniser's habit of writing Cantonese speech as standard Chinese."""
    pattern, table = _standard_words()
    return split_words(pattern.sub(lambda found: table[found[0]], simplify(as_written(words))))


@cache
def _standard_words() -> tuple[re.Pattern[str], dict[str, str]]:
    table = {simplify(word): said for word, said in language_data().cantonese.items()}
    return re.compile("|".join(sorted(table, key=len, reverse=True))), table


def _in_figures(words: Words) -> str:
    """Both "four twenty-one" and "four two one" are written 421."""
    return "".join(
        piece.value.digits + "th" * piece.value.ordinal
        if isinstance(piece.value, Numeral)
        else piece.text
        for piece in read_numerals([Piece((word,)) for word in words])
    )
