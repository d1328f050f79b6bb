"""Whether a recogniser could have written one phrase for another."""

import re
from dataclasses import replace
from functools import cache

from dialogauth.answers.parsing.cues import language_data
from dialogauth.answers.parsing.numerals import Numeral, read_numerals
from dialogauth.answers.parsing.phonetics import alike
from dialogauth.answers.parsing.pieces import Piece
from dialogauth.answers.parsing.spelling import spell_number
from dialogauth.answers.parsing.words import Word, Words, as_written, simplify, split_words


def same_phrase(one: Words, other: Words) -> bool:
    if not one or not other:
        return False
    if alike(one, other):
        return True
    if any(word.chinese for word in (*one, *other)):
        return alike(_to_cantonese(one), _to_cantonese(other))
    return _in_figures(one) == _in_figures(other)


def spell_out(words: Words) -> list[Word]:
    """Write figures as words, since "5" and "five" are said alike."""
    spelled = []
    for place, word in enumerate(words):
        if not word.text.isdecimal():
            spelled.append(word)
            continue
        chinese = any(other.chinese for other in words[max(place - 1, 0) : place + 2])
        first, *rest = split_words(spell_number(word.text, "yue" if chinese else "en"))
        spelled += [replace(first, gap=word.gap, pause=word.pause), *rest]
    return spelled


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
