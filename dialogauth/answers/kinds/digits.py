"""A string of digits and letters, such as a staff number; and the challenge."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dialogauth.answers.expected import Claims, Expected
from dialogauth.answers.reading.claims import weigh
from dialogauth.answers.reading.cues import FILLERS, Cue, common_cues, language_data
from dialogauth.answers.reading.numerals import Numeral, digits_of, read_numerals
from dialogauth.answers.reading.pieces import Piece, Pieces, cut, merged, nearest, touching
from dialogauth.answers.reading.quantities import drop_incidental, runs
from dialogauth.answers.reading.spelling import spell_digits
from dialogauth.answers.reading.words import split_words
from dialogauth.answers.topic import Topic
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Probability, Verdict
from dialogauth.domain.questions import Kind, Language

_FRAGMENT = 3
"""Fewer characters than this are hardly ever a whole answer."""
_LONGEST_ACRONYM = 5
_TRAILING_OFF = re.compile(r"(\.\.|…|[-—])\W*$")
_PATTERNED = 0.02
_YEAR = 0.01


class _Digits(Expected[str]):
    kind = Kind.DIGITS

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(self.text, language)

    def rivals(self, language: Language) -> Sequence[Sequence[str]]:
        return [
            _ways(self.text[:place] + other + self.text[place + 1 :], language)
            for place, digit in enumerate(self.text)
            for other in "0123456789"
            if digit.isdigit() and other != digit
        ]


class ExpectedDigits(_Digits):
    def __init__(self, topic: Topic, typed: str) -> None:
        self._topic = topic
        # What is typed is a code as it stands, unless it is a sentence or spelled out.
        code = re.fullmatch(r"[A-Za-z]{0,5}[ -]?\d[\d ()./-]*[A-Za-z]{0,2}\)?", typed)
        said = "".join(word.text for word in split_words(typed)).upper() if code else None
        self.text = said or self._claims(typed).sole or ""
        if not self.text:
            raise topic.refusal("is not one string of digits", "Type one such as 4096 or K4096")
        self.guessability = max(topic.guessability(self.text), _chance(self.text))

    def judge(self, heard: str) -> Verdict:
        """Too few digits are asked for again: that shows the answer's length, but no digit."""
        verdict = super().judge(heard)
        said = self.claims(heard).sole if verdict is False else None
        if (
            said
            and len(said) < len(self.text)
            and (len(said) < _FRAGMENT or self._broke_off(heard))
        ):
            return Doubt.INCOMPLETE
        return verdict

    def _read(self, heard: str) -> Claims[str]:
        return self._claims(heard, self.text)

    def _compare(self, value: str) -> Verdict:
        return _same(value, self.text)

    def _claims(self, heard: str, wanted: str = "") -> Claims[str]:
        pieces = drop_incidental(read_numerals(cut(split_words(heard), self._topic.cues)))
        pieces = [_as_letters(pieces, place) for place in range(len(pieces))]
        return weigh(list(_strings(pieces, wanted)), past=self._topic.entry.past)

    def _broke_off(self, heard: str) -> bool:
        last = cut(split_words(heard), self._topic.cues)[-1]
        return last.cue is Cue.HESITATION or _TRAILING_OFF.search(heard[-20:]) is not None


class ExpectedChallenge(_Digits):
    def __init__(self, digits: str) -> None:
        if not re.fullmatch("[0-9]{1,20}", digits):
            raise BadInput(f"{digits[:30]!r} is not a challenge. Write digits only, as in 35724.")
        self.text = digits
        self.guessability = 10.0 ** -len(digits)

    def judge(self, heard: str) -> Verdict:
        """The digits are on the screen, so no second string or second thought is excused."""
        verdict = super().judge(heard)
        return False if verdict is Doubt.HEDGE else verdict

    def _read(self, heard: str) -> Claims[str]:
        pieces = read_numerals(cut(split_words(heard), common_cues(counting=True)))
        pieces = list(_strings(pieces, self.text))
        said = tuple(dict.fromkeys(str(piece.value) for piece in pieces if piece.mention))
        more = any(not piece.mention and piece.cue not in FILLERS for piece in pieces)
        return Claims(said, len(said), hedged=bool(said) and more)

    def _compare(self, value: str) -> Verdict:
        return value == self.text


def _strings(pieces: Pieces, wanted: str) -> Iterator[Piece]:
    for run in runs(pieces):
        if not any(map(str.isdigit, digits_of(run))):
            yield from (Piece(piece.words, piece.cue) for piece in run)
            continue
        ways = list(_readings(run))
        if (before := run[0].words[0]) and _after_oh(pieces, run[0]) and before.pause:
            ways.append("0" + ways[0])
        said = next((way for way in ways if _same(way, wanted)), ways[0])
        yield merged(run, said, passing=len(said) < _FRAGMENT)


def _after_oh(pieces: Pieces, first: Piece) -> bool:
    return any(after is first and before.text in ("oh", "o") for before, after in pairwise(pieces))


def _readings(run: Pieces) -> Iterator[str]:
    """All of it; or its last part, where what came before was that part again or a false start."""
    yield digits_of(run)
    for place in range(1, len(run)):
        if run[place].pause:
            before, last = digits_of(run[:place]), digits_of(run[place:])
            if (
                len(last) >= _FRAGMENT
                and before
                and (last * (len(before) // len(last) + 1)).startswith(before)
            ):
                yield last


def _as_letters(pieces: Pieces, place: int) -> Piece:
    """Read a letter, its name or an acronym as part of a code."""
    piece = pieces[place]
    if (
        piece.mention
        or len(piece.words) > 1
        or not piece.text.isascii()
        or "'" in piece.words[0].written
    ):
        return piece
    word = piece.words[0]
    before, after = nearest(pieces, place, -1, ()), touching(pieces, place, 1)
    glued = (after and after.mention and not after.words[0].gap) or (
        before and before.mention and not word.gap
    )
    if piece.cue and not glued:
        # "It's a 3572" and "3572 I think" hold no letter, but "A 3572" and "a b 35" do.
        beside = [
            other
            for other in (touching(pieces, place, -1), after)
            if other and len(other.text) == 1 and other.text.isalpha() and other.text.isascii()
        ]
        spelled = len(word.text) == 1 and (
            beside or (word.written.isupper() and (not after or after.mention))
        )
        return merged([piece], Numeral(word.text.upper())) if spelled else piece
    letters = language_data().letters.get(word.text, word.text)
    acronym = len(letters) <= _LONGEST_ACRONYM and (glued or word.written.isupper())
    return merged([piece], Numeral(letters.upper())) if len(letters) == 1 or acronym else piece


def _same(said: str, code: str) -> bool:
    """The letter O and a zero are both "oh"."""
    return said.replace("O", "0") == code.replace("O", "0")


def _ways(code: str, language: Language) -> list[str]:
    apart = [" ".join(code), ", ".join(code), "-".join(code)] if language == "en" else []
    return list(dict.fromkeys([code, spell_digits(code, language), *apart]))


def _chance(code: str) -> Probability:
    """Letters add little, since colleagues share them. People also favour patterns and years."""
    digits = re.sub(r"\D", "", code)
    steps = {int(after) - int(before) for before, after in pairwise(digits)}
    patterned = len(steps) <= 1 or re.fullmatch(r"(..)\1+|(.)\2(.)\3|.0+|0+.", digits)
    year = re.fullmatch(r"(19|20)\d\d", digits)
    return max(min(3 * 10.0 ** -len(digits), 1), _PATTERNED if patterned else _YEAR if year else 0)
