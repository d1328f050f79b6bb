"""What a transcript would have been, had Whisper heard a given answer in it."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest

from rapidfuzz import fuzz

from dialogauth.answers.matching.similarity import sound_of
from dialogauth.answers.matching.syllables import UNIT
from dialogauth.answers.parsing.phonetics import jyutping
from dialogauth.answers.parsing.words import has_chinese

_ENDING = re.compile(r"\W*$")
_PLACES_TRIED = 3
_LONGEST_OPTION = 3
"""In units: English words, figures or Chinese characters."""


def spellings(form: str, ending: str = "") -> Iterator[str]:
    """A form said alone, with and without a capital and a full stop."""
    for cased in (form, form.lower(), form[:1].upper() + form[1:]):
        yield from (cased, cased + (ending or ("。" if has_chinese(form) else ".")))


def with_answer(heard: str, forms: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Substitute each form for the transcript, or its most similar part. Give text and form."""
    forms = list(dict.fromkeys([*forms, *(_respelled(form, heard) for form in forms)]))
    for form in forms:
        yield from ((text, form) for text in spellings(form, _ending(heard)))
        figures = re.findall(r"\d", form)
        if figures and len(figures) == len(re.findall(r"\d", heard)):
            yield re.sub(r"\d", "%s", heard.replace("%", "%%")) % tuple(figures), form
    for _, start, end, form in nlargest(_PLACES_TRIED, _places(heard, forms)):
        yield heard[:start] + form + heard[end:], form


def with_options(heard: str, forms: Sequence[str]) -> Iterator[str]:
    """Substitute each form for the transcript, or for its last few words."""
    ending = _ending(heard)
    starts = [unit.start() for unit in UNIT.finditer(heard)][1:][-_LONGEST_OPTION:]
    for form in forms:
        yield from spellings(form, ending)
        yield from (heard[:start] + form + ending for start in starts)


def _ending(heard: str) -> str:
    return "".join(_ENDING.findall(heard))


def _respelled(form: str, heard: str) -> str:
    """Keep Whisper's choice among homophones, so that spelling does not affect the score."""
    if not (has_chinese(form) and has_chinese(heard)):
        return form
    written = {sound: each for each, sound in zip(heard, jyutping(heard), strict=False) if sound}
    return "".join(
        written.get(sound, each) for each, sound in zip(form, jyutping(form), strict=False)
    )


def _places(heard: str, forms: Sequence[str]) -> Iterator[tuple[float, int, int, str]]:
    """Each run of about as many units as a form has, with how alike the two sound."""
    units = list(UNIT.finditer(heard))
    sounds = [sound_of(unit[0]) for unit in units]
    for form in forms:
        wanted = [sound_of(unit) for unit in UNIT.findall(form)]
        for length in range(max(len(wanted) - 1, 1), min(len(wanted) + 2, len(units))):
            for first in range(len(units) - length + 1):
                similarity = fuzz.ratio("".join(sounds[first : first + length]), "".join(wanted))
                yield similarity, units[first].start(), units[first + length - 1].end(), form
