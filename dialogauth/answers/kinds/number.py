"""A whole number, such as a floor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dialogauth.answers.expected import Claims, Expected, Parser
from dialogauth.answers.parsing.claims import clauses, resolve_claims
from dialogauth.answers.parsing.cues import FRAMES, Cue
from dialogauth.answers.parsing.numerals import digits_of, read_numerals
from dialogauth.answers.parsing.pieces import Piece, Pieces, Qualifier, merged, touching
from dialogauth.answers.parsing.qualifiers import mark_shifts, mark_unknowns
from dialogauth.answers.parsing.quantities import drop_incidental, is_numeral, runs
from dialogauth.answers.parsing.spelling import spell_number
from dialogauth.answers.parsing.words import split_words
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.questions import Kind, Language

_VAGUE = "(some number)"
_SMALL = 10
_SMALL_SHARE = 0.05
"""The least guessability of a number below ten."""


class NumberParser(Parser[str]):
    kind = Kind.NUMBER

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def options(self, language: Language) -> Sequence[Sequence[str]]:
        return [_ways(number, language) for number in range(100)]

    def _parse(self, heard: str) -> Claims[str]:
        pieces = drop_incidental(read_numerals(self._named_only(heard)))
        numbers = [number for run in runs(pieces) for number in _numbers(run)]
        numbers = [_blurred(numbers, place) for place in range(len(numbers))]
        marked = mark_unknowns(mark_shifts(list(_totalled(numbers))), opening_verb=True)
        return resolve_claims(_without_self(marked), past=self._terms.entry.past)

    def _is_complete(self, value: str, heard: str) -> bool:
        return value != _VAGUE

    def _named_only(self, heard: str) -> Pieces:
        """Keep "only child" from the vocabulary, but leave figures to be read as numerals."""
        return [
            part
            for piece in self._terms.cut(split_words(heard))
            for part in (
                [Piece((word,)) for word in piece.words]
                if piece.mention and (piece.text.isdecimal() or not piece.exact)
                else [piece]
            )
        ]


class ExpectedNumber(Expected[str]):
    kind = Kind.NUMBER

    def __init__(self, terms: QuestionTerms, typed: str) -> None:
        self.parser = NumberParser(terms)
        self.text = self.claims(typed).sole or ""
        if not self.text.isdecimal() or typed.startswith("-"):
            raise terms.refusal("is not one whole number", "Type one such as 12")
        small = int(self.text) < _SMALL
        self.guessability = max(terms.guessability(self.text), _SMALL_SHARE if small else 0)

    def spoken(self, language: Language) -> Sequence[str]:
        return _ways(int(self.text), language)

    def _is(self, value: str) -> bool:
        return value == self.text


def _numbers(run: Pieces) -> Iterator[Piece]:
    """In one breath "one oh eight" is 108. With pauses, two numbers are two; more are digits."""
    if not is_numeral(run[0]):
        yield run[0]
        return
    breaths: list[list[Piece]] = []
    for piece in run:
        if not breaths or piece.pause:
            breaths.append([])
        breaths[-1].append(piece)
    said = [digits for breath in breaths if (digits := digits_of(breath))]
    if len(said) > 2 and len(set(said)) > 1:
        breaths = [list(run)]
    for breath in breaths:
        yield merged(breath, _value(breath)) if digits_of(breath) else breath[0]


def _value(breath: Pieces) -> str:
    digits = digits_of(breath)
    marks = {mark for piece in breath[1:] for mark in (piece.words[0].gap, piece.text)}
    if marks & {".", "/", "point", "点"}:
        return f"(fraction {digits})"
    if len(breath) == 2 and all(piece.words[0].chinese and digits_of([piece]) for piece in breath):
        low, high = (int(digits_of([piece])) for piece in breath)
        if (low and high in (low + 1, low % 10 + 1, (low + 1) * 10)) or (
            low >= _SMALL and not high
        ):
            # 兩三個 is "two or three", and 二十零 is "twenty-odd".
            return _VAGUE
    if len(breath) == 2 and digits_of(breath[:1]) == "0" != digits_of(breath[1:]):
        # Nobody says 5 as "zero five": those are two guesses.
        return f"(zero and {digits})"
    return digits.lstrip("0") or "0"


def _blurred(pieces: Pieces, place: int) -> Piece:
    """十幾 and "twenty-something" name no one number."""
    piece = pieces[place]
    beside = (touching(pieces, place, step) for step in (-1, 1))
    vague = piece.mention and any(other and other.cue is Cue.VAGUE for other in beside)
    return merged([piece], _VAGUE) if vague else piece


def _totalled(pieces: Pieces) -> Iterator[Piece]:
    """Add up "two brothers and a sister"."""
    counts: dict[str, int] = {}
    held: list[Piece] = []
    count = None
    for place, piece in enumerate(pieces):
        if piece.cue is Cue.COUNTED:
            described = (
                pieces[place - 1].text if place and pieces[place - 1].cue is Cue.ABOUT else ""
            )
            counts[described + piece.text] = 1 if count is None else count
            count = None
        elif _is_count(pieces, place):
            count = int(str(piece.value)) if piece.mention else 0
        elif not held or piece.cue not in {*FRAMES, Cue.AND}:
            if held:
                yield merged(held, str(sum(counts.values())))
            counts, held = {}, []
            yield piece
            continue
        held.append(piece)
    if held:
        yield merged(held, str(sum(counts.values())))


def _without_self(pieces: Pieces) -> list[Piece]:
    """ "Four including me" is three. Whether "four of us" includes the speaker is not said."""
    counted: list[Piece] = []
    cues = {piece.cue for piece in pieces}
    owed = paid = False
    for clause in clauses(pieces):
        start = len(counted)
        counted += clause
        owed |= not paid and any(piece.cue is Cue.WITH_SELF for piece in clause)
        numbers = [at for at, piece in enumerate(counted) if str(piece.value).isdecimal()]
        if owed and numbers:
            at = next((at for at in numbers if at >= start), numbers[-1])
            counted[at] = replace(counted[at], value=str(int(str(counted[at].value)) - 1))
            owed, paid = False, True
        elif Cue.GROUP in {piece.cue for piece in clause} and Cue.WITH_SELF not in cues:
            unsure = partial(replace, passing=True, qualifier=Qualifier.UNKNOWN)
            counted[start:] = [unsure(piece) if piece.mention else piece for piece in clause]
    return counted


def _is_count(pieces: Pieces, place: int) -> bool:
    if not str(pieces[place].value).isdecimal() and pieces[place].text != "no":
        return False
    while (after := touching(pieces, place, 1)) and (after.cue is Cue.ABOUT or after.text == "个"):
        place += 1
    return after is not None and after.cue is Cue.COUNTED


def _ways(number: int, language: Language) -> list[str]:
    return [str(number), spell_number(str(number), language)]
