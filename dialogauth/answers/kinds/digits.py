"""A string of digits and letters, such as a staff number; and the challenge."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dialogauth.answers.expected import Claims, Expected
from dialogauth.answers.reading.claims import weigh
from dialogauth.answers.reading.codes import FRAGMENT, mark_codes, read_letters, same_code
from dialogauth.answers.reading.cues import FILLERS, Cue, CueTable, common_cues
from dialogauth.answers.reading.numerals import read_numerals
from dialogauth.answers.reading.pieces import Piece, cut
from dialogauth.answers.reading.quantities import drop_incidental
from dialogauth.answers.reading.spelling import spell_digits
from dialogauth.answers.reading.words import split_words
from dialogauth.answers.topic import Topic
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Probability, Verdict
from dialogauth.domain.questions import Kind, Language

_TRAILING_OFF = re.compile(r"(\.\.|…|[-—])\W{0,9}$")
_PATTERN = re.compile(r"(..)\1+|(.)\2(.)\3|.0+|0+.")
_YEAR = re.compile(r"(19|20)\d\d")
_PATTERN_SHARE, _YEAR_SHARE = 0.02, 0.01
_UNEVEN = 3
"""How much likelier than chance a string is taken to be, since none is issued at random."""


class ExpectedDigits(Expected[str]):
    kind = Kind.DIGITS

    def __init__(self, topic: Topic, typed: str) -> None:
        self._topic = topic
        self.text = self._codes(typed, wanted="").sole or ""
        if self._read(self.text).sole != self.text:
            raise topic.refusal("is not one string of digits", "Type one such as 4096 or K4096")
        self.guessability = max(topic.guessability(self.text), _chance(self.text))

    def judge(self, heard: str) -> Verdict:
        """Too few digits are asked for again, which may show the answer's length but no digit."""
        verdict = super().judge(heard)
        said = self.claims(heard).sole if verdict is False else None
        if said is None or len(said) >= len(self.text):
            return verdict
        pieces = _numerals(heard, self._topic.cues)
        broke_off = pieces[-1].cue is Cue.HESITATION or _TRAILING_OFF.search(heard)
        # "Three five" is a beginning, where "thirty-five" is a whole number.
        begun = len(said) < FRAGMENT and len(said) == sum(piece.mention for piece in pieces)
        return Doubt.INCOMPLETE if broke_off or begun else False

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(self.text, language)

    def _read(self, heard: str) -> Claims[str]:
        return self._codes(heard, self.text)

    def _codes(self, heard: str, wanted: str) -> Claims[str]:
        pieces = read_letters(drop_incidental(_numerals(heard, self._topic.cues)))
        return weigh(list(mark_codes(pieces, wanted)), past=self._topic.entry.past)

    def _compare(self, value: str) -> Verdict:
        return same_code(value, self.text)


class ExpectedChallenge(Expected[str]):
    kind = Kind.DIGITS
    on_screen = True

    def __init__(self, digits: str) -> None:
        if not re.fullmatch("[0-9]{1,20}", digits):
            raise BadInput(f"{digits[:30]!r} is not a challenge. Write digits only, as in 35724.")
        self.text = digits
        self.guessability = 10.0 ** -len(digits)

    def judge(self, heard: str) -> Verdict:
        """The digits are on the screen, so no second string or second thought is excused."""
        verdict = super().judge(heard)
        return False if verdict is Doubt.HEDGE else verdict

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(self.text, language)

    def _read(self, heard: str) -> Claims[str]:
        pieces = list(mark_codes(_numerals(heard, common_cues(counting=True)), self.text))
        said = tuple(dict.fromkeys(str(piece.value) for piece in pieces if piece.mention))
        more = any(not piece.mention and piece.cue not in FILLERS for piece in pieces)
        return Claims(said, len(said), hedged=bool(said) and more)

    def _compare(self, value: str) -> Verdict:
        return Doubt.INCOMPLETE if len(value) < len(self.text) else value == self.text


def _numerals(heard: str, cues: CueTable) -> list[Piece]:
    return read_numerals(cut(split_words(heard), cues))


def _ways(code: str, language: Language) -> list[str]:
    apart = [" ".join(code), ", ".join(code), "-".join(code)]
    return list(dict.fromkeys([code, spell_digits(code, language), *apart]))


def _chance(code: str) -> Probability:
    """Letters add little, since colleagues share them. People also favour patterns and years."""
    digits = re.sub(r"\D", "", code)
    steps = {int(after) - int(before) for before, after in pairwise(digits)}
    patterned = len(steps) <= 1 or _PATTERN.fullmatch(digits)
    favoured = _PATTERN_SHARE if patterned else _YEAR_SHARE if _YEAR.fullmatch(digits) else 0
    return max(_UNEVEN * 10.0 ** -len(digits), favoured)
