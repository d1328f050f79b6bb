"""A string of digits and letters, such as a staff number; and the challenge."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dialogauth.answers.expected import Claims, Expected, Parser
from dialogauth.answers.parsing.claims import resolve_claims
from dialogauth.answers.parsing.codes import FRAGMENT, mark_codes, read_letters, same_code
from dialogauth.answers.parsing.cues import FILLERS, Cue, CueTable, common_cues
from dialogauth.answers.parsing.numerals import read_numerals
from dialogauth.answers.parsing.pieces import Piece, cut
from dialogauth.answers.parsing.quantities import drop_incidental
from dialogauth.answers.parsing.spelling import spell_digits
from dialogauth.answers.parsing.words import split_words
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Probability
from dialogauth.domain.questions import Kind, Language

_TRAILING_OFF = re.compile(r"(\.\.|…|[-—])\W{0,9}$")
_PATTERN = re.compile(r"(..)\1+|(.)\2(.)\3|.0+|0+.")
_YEAR = re.compile(r"(19|20)\d\d")
_PATTERN_SHARE, _YEAR_SHARE = 0.02, 0.01
_USUAL_LENGTH = 4
"""A shorter string that ends in "um" has broken off."""
_UNEVEN = 3
"""How much likelier than chance a string is taken to be, since none is issued at random."""


class DigitsParser(Parser[str]):
    kind = Kind.DIGITS

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def codes(self, heard: str, wanted: str = "") -> Claims[str]:
        pieces = read_letters(drop_incidental(_numerals(heard, self._terms.cues)))
        return resolve_claims(list(mark_codes(pieces, wanted)), past=self._terms.entry.past)

    def _parse(self, heard: str) -> Claims[str]:
        return self.codes(heard)

    def _is_complete(self, value: str, heard: str) -> bool:
        pieces = _numerals(heard, self._terms.cues)
        hesitates = pieces[-1].cue is Cue.HESITATION and len(value) < _USUAL_LENGTH
        # "Three five" is an unfinished prefix, whereas "thirty-five" is a whole number.
        begun = len(value) < FRAGMENT and len(value) == sum(piece.mention for piece in pieces)
        return not (hesitates or begun or _TRAILING_OFF.search(heard))


class ExpectedDigits(Expected[str]):
    kind = Kind.DIGITS
    parser: DigitsParser

    def __init__(self, terms: QuestionTerms, typed: str) -> None:
        self.parser = DigitsParser(terms)
        self.text = self.parser.codes(typed).sole or ""
        if self._parse(self.text).sole != self.text:
            raise terms.refusal("is not one string of digits", "Type one such as 4096 or K4096")
        self.guessability = max(terms.guessability(self.text), _chance(self.text))

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(self.text, language)

    def _parse(self, heard: str) -> Claims[str]:
        return self.parser.codes(heard, self.text)

    def _is(self, value: str) -> bool:
        return same_code(value, self.text)


class ChallengeParser(Parser[str]):
    """The digits are on the screen, so this parser may know them."""

    kind = Kind.DIGITS

    def __init__(self, digits: str) -> None:
        self._digits = digits

    def _doubt(self, heard: str) -> Doubt | None:
        """A challenge allows no second string and no correction."""
        doubt = super()._doubt(heard)
        return None if doubt is Doubt.HEDGE else doubt

    def _parse(self, heard: str) -> Claims[str]:
        pieces = list(mark_codes(_numerals(heard, common_cues(counting=True)), self._digits))
        said = tuple(dict.fromkeys(str(piece.value) for piece in pieces if piece.mention))
        more = any(not piece.mention and piece.cue not in FILLERS for piece in pieces)
        return Claims(said, len(said), hedged=bool(said) and more)

    def _is_complete(self, value: str, heard: str) -> bool:
        return len(value) >= len(self._digits)


class ExpectedChallenge(Expected[str]):
    kind = Kind.DIGITS
    on_screen = True

    def __init__(self, digits: str) -> None:
        if not re.fullmatch("[0-9]{1,20}", digits):
            raise BadInput(f"{digits[:30]!r} is not a challenge. Write digits only, as in 35724.")
        self.text, self.parser = digits, ChallengeParser(digits)
        self.guessability = 10.0 ** -len(digits)

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(self.text, language)

    def _is(self, value: str) -> bool:
        return value == self.text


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
