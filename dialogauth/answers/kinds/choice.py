"""An answer from a vocabulary, such as a colour."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from dialogauth.answers.expected import Claims, Expected, Parser
from dialogauth.answers.kinds.text import ExpectedText, TextParser
from dialogauth.answers.parsing.claims import resolve_claims
from dialogauth.answers.parsing.cues import Cue
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged, touching
from dialogauth.answers.parsing.qualifiers import mark_shifts
from dialogauth.answers.parsing.words import split_words, squash, written_in
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import Kind, Language

_ALIKE = 66
"""Similarity out of 100: two letters in three are shared, as by "crown" and "brown"."""
_LONGEST_WORD = 4
_NUMERAL = re.compile("[0-9一二三四五六七八九十]")


class ChoiceParser(Parser[str]):
    """Finds the vocabulary's answers in a transcript."""

    kind = Kind.CHOICE

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def options(self, language: Language) -> Sequence[Sequence[str]]:
        return [written_in(language, forms) for forms in self._terms.forms.values()]

    def _parse(self, heard: str) -> Claims[str]:
        terms = self._terms
        pieces = _whole_words(terms.cut(split_words(heard)), compounds=terms.vocabulary.compounds)
        marked = _with_unlisted(list(pieces))
        # Only the members of a complete set, such as the months, have an order.
        marked = mark_shifts(marked) if terms.vocabulary.complete else marked
        return resolve_claims(marked, past=terms.entry.past)

    def _doubt(self, heard: str) -> Doubt | None:
        doubt = super()._doubt(heard)
        return None if doubt is Doubt.NO_ANSWER and self._offers_unlisted(heard) else doubt

    def _offers_unlisted(self, heard: str) -> bool:
        """An unlisted word counts as an answer, unless it could be a listed one misheard."""
        if self._terms.vocabulary.complete:
            return False
        pieces = TextParser(self._terms).names(heard)
        offered = [piece.text for piece in pieces if piece.mention and not piece.passing]
        listed = [squash(split_words(form)) for way in self._terms.forms.values() for form in way]
        return resolve_claims(pieces, past=self._terms.entry.past).sole is not None and any(
            not any(_resembles(name, form) for form in listed) for name in offered
        )


class ExpectedChoice(Expected[str]):
    kind = Kind.CHOICE

    def __init__(self, terms: QuestionTerms, typed: str, name: str) -> None:
        self._terms, self._name = terms, name
        self.text, self.parser = typed, ChoiceParser(terms)
        self.guessability = terms.guessability(name)

    def spoken(self, language: Language) -> Sequence[str]:
        return written_in(language, self._terms.forms[self._name])

    def _is(self, value: str) -> bool:
        return value == self._name


def expect_choice(terms: QuestionTerms, typed: str) -> Expected[str]:
    """An answer that the vocabulary lacks is matched as free text."""
    parser = ChoiceParser(terms)
    claims = parser.claims(typed)
    if claims.sole in terms.forms:
        return ExpectedChoice(terms, typed, claims.standing[0])
    if claims.named and not claims.plain:
        raise terms.refusal("does not settle on one thing", "Type just one")
    if not any(piece.unknown for piece in terms.cut(split_words(typed))):
        example = f"Type one such as {next(iter(terms.forms))!r}"
        raise terms.refusal("names nothing of that kind", example)
    return ExpectedText(terms, typed, parser)


def _resembles(name: str, form: str) -> bool:
    return form in name or name in form or fuzz.ratio(name, form) >= _ALIKE


def _with_unlisted(pieces: Pieces) -> list[Piece]:
    """Detect a list of guesses, even if some are unlisted or cut short as in 三、四月."""
    if not any(piece.mention for piece in pieces):
        return list(pieces)
    alone = [at for at, piece in enumerate(pieces) if piece.unknown and _stands_alone(pieces, at)]
    unlisted = set(alone if len(alone) > 1 else ())
    for place, (first, second) in enumerate(pairwise(pieces)):
        if _NUMERAL.fullmatch(first.text[-1]) and _NUMERAL.fullmatch(second.text[0]):
            unlisted |= {at for at in (place, place + 1) if pieces[at].unknown}
    return [merged([p], p.text + "?") if at in unlisted else p for at, p in enumerate(pieces)]


def _stands_alone(pieces: Pieces, place: int) -> bool:
    beside = (touching(pieces, place, step) for step in (-1, 1))
    return all(other is None or other.cue is Cue.AND for other in beside)


def _whole_words(pieces: Pieces, *, compounds: bool) -> Iterator[Piece]:
    """The 黃 and 金 of 黃金海岸 are no colours, and the milk of "goat milk" is another drink."""
    for place, piece in enumerate(pieces):
        before = touching(pieces, place, -1)
        if _is_faint(piece) and _in_a_longer_word(pieces, place):
            yield Piece(piece.words)
        elif piece.mention and compounds and before and before.unknown:
            yield merged([piece], f"{before.text}+{piece.value}")
        else:
            yield piece


def _is_faint(piece: Piece) -> bool:
    """One character, or an English word that only sounds right."""
    return piece.mention and (len(piece.text) == 1 or not (piece.exact or piece.words[0].chinese))


def _in_a_longer_word(pieces: Pieces, place: int) -> bool:
    after = touching(pieces, place, 1)
    if not pieces[place].exact and after and after.cue is Cue.FRAME and after.text != "嘅":
        return True
    for step in (-1, 1):
        edge = place
        while (other := touching(pieces, edge, step)) and _is_faint(other):
            if abs(edge - place) > _LONGEST_WORD:
                break
            edge += step
        if other and other.unknown:
            return True
    return False
