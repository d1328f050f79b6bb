"""Whether a transcript could be a mishearing of an answer, judged on the two texts alone."""

import re
from collections.abc import Iterator
from itertools import chain

from dialogauth.answers.matching.syllables import UNIT, says_less
from dialogauth.answers.parsing.cues import Cue, common_cues
from dialogauth.answers.parsing.phonetics import jyutping
from dialogauth.answers.parsing.pieces import Piece, cut
from dialogauth.answers.parsing.words import has_chinese, split_words

_SECOND_THOUGHTS = {
    *(Cue.DENIAL, Cue.NO_OR_NOT, Cue.DISMISSAL, Cue.RETRACTION, Cue.AMENDMENT),
    *(Cue.OR, Cue.AND, Cue.QUERY, Cue.CAPTION, Cue.UNSURE),
}
_TONE_AND_CODA = re.compile(r"(?<=[aeiou])(ng|[mnptk])?\d$")
_EIGHT = re.compile(r"8|\beight\b", re.IGNORECASE)
_SHORTEST_PHRASE, _LONG_PHRASE = 3, 5


def sound_of(unit: str) -> str:
    return jyutping(unit)[0] if has_chinese(unit) else unit.casefold()


def holds(heard: str, form: str) -> bool:
    """Whether the form is there already, word for word."""
    whole, part = (" ".join(["", *UNIT.findall(text.casefold()), ""]) for text in (heard, form))
    return part in whole


def could_garble(heard: str, form: str) -> bool:
    """Whether it says no more than the form, and holds no correction of its own."""
    own = _roughly(form)
    return not says_less(form, heard) and all(
        _roughly(piece.words[0].written) <= own for piece in _second_thoughts(heard)
    )


def is_chinese_phrase(text: str, *, long: bool = False) -> bool:
    units = UNIT.findall(text)
    least = _LONG_PHRASE if long else _SHORTEST_PHRASE
    return len(units) >= least and all(map(has_chinese, units))


def nearly_the_phrase(heard: str, form: str) -> bool:
    """Whether a Chinese phrase differs only in what Whisper hears poorly.

    That is one tone, and the first syllable of a long phrase, which is often said too softly.
    """
    units = UNIT.findall(heard), UNIT.findall(form)
    if len(units[1]) < _SHORTEST_PHRASE or not all(map(has_chinese, chain(*units))):
        return False
    said, wanted = (jyutping("".join(each)) for each in units)
    if len(said) == len(wanted) - 1 >= _LONG_PHRASE:
        wanted = wanted[1:]
    same_sounds = [one[:-1] for one in said] == [one[:-1] for one in wanted]
    return same_sounds and all(wanted) and sum(map(str.__ne__, said, wanted)) <= 1


def with_a_for_eight(heard: str) -> Iterator[str]:
    """Before a digit, "A" and "eight" are all but one sound, and Whisper favours the digit."""
    for eight in _EIGHT.finditer(heard):
        yield f"{heard[: eight.start()]}A{heard[eight.end() :]}"


def same_shape(heard: str | None, code: str) -> bool:
    """Whether two codes differ in nothing but which digits they have."""
    return re.sub(r"\d", "0", heard or "") == re.sub(r"\d", "0", code)


def disputed_part(heard: str, form: str) -> str:
    """The part of a form that needs acoustic evidence.

    "Larkspur Lane" earns "Larkspur Road" nothing for its rare first word. But Whisper cannot spell
    瞓 and writes 分, so a phrase that differs only in tones and final consonants counts whole.
    """
    units = UNIT.findall(form)
    if len(units) >= _SHORTEST_PHRASE and _roughly(form) <= _roughly(heard):
        return form
    said = set(map(sound_of, UNIT.findall(heard)))
    return ("" if has_chinese(form) else " ").join(u for u in units if sound_of(u) not in said)


def _roughly(text: str) -> set[str]:
    return {_TONE_AND_CODA.sub("", sound_of(unit)) for unit in UNIT.findall(text)}


def _second_thoughts(text: str) -> list[Piece]:
    pieces = cut(split_words(text), common_cues(counting=False))
    return [piece for piece in pieces if piece.cue in _SECOND_THOUGHTS]
