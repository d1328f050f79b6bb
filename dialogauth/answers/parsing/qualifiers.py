"""Words that change a value, or might: "a week after", "the Monday nearest", 之前."""

from collections.abc import Iterator
from dataclasses import replace

from dialogauth.answers.parsing.cues import Cue, language_data
from dialogauth.answers.parsing.pieces import Piece, Pieces, Qualifier, touching

_LEADING_IN = ("of", "the", "to", "from", "than", "a", "嘅", "的", "第")
_MOVING = ("later", "earlier", "from", "迟", "早", "过")


def mark_shifts(pieces: Pieces, *, dates: bool = False) -> list[Piece]:
    """Mark each value that is only the point from which another is counted."""
    relations = language_data().relations
    moving = {*relations["before"], *relations["after"], *_MOVING}
    moved = (
        dates
        and len({piece.value for piece in pieces if piece.mention}) == 1
        and any(
            other.text in moving and not _is_marker(pieces, place)
            for place, piece in enumerate(pieces)
            if piece.text in relations["spans"]
            for other in _beside(pieces, place)
        )
    )
    marked = list(pieces)
    for place, piece in enumerate(pieces):
        before, after = _governor(pieces, place, -1), _governor(pieces, place, 1)
        shifted = (before and before.text in relations["before"]) or (
            after and after.text in relations["after"]
        )
        if piece.mention and (shifted or moved):
            marked[place] = replace(piece, qualifier=Qualifier.SHIFT)
    return marked


def mark_unknowns(pieces: Pieces, *, opening_verb: bool = False) -> list[Piece]:
    """Mark each value that a word which is not understood could change.

    With `opening_verb`, one English word may open the answer, as in "dial six".
    """
    marked = list(pieces)
    for place, piece in enumerate(pieces):
        before, after = _governor(pieces, place, -1), _governor(pieces, place, 1)
        if opening_verb and place == 1 and pieces[0].words[0].written.encode().isalpha():
            before = None
        unknown = any(other and _could_change_it(other) for other in (before, after))
        if piece.mention and unknown and not piece.qualifier:
            marked[place] = replace(piece, passing=True, qualifier=Qualifier.UNKNOWN)
    return marked


def _could_change_it(piece: Piece) -> bool:
    measure = piece.cue is Cue.VAGUE or (piece.cue is Cue.UNIT and not piece.words[0].chinese)
    return piece.unknown or measure or piece.text in language_data().relations["near"]


def _governor(pieces: Pieces, place: int, step: int) -> Piece | None:
    """The nearest word on one side, in the same breath, that is more than a link or a marker."""
    while (other := touching(pieces, place, step)) and (
        other.text in _LEADING_IN if step < 0 else other.cue is Cue.FRAME and other.words[0].chinese
    ):
        place += step
    return other


def _beside(pieces: Pieces, place: int) -> Iterator[Piece]:
    return filter(None, (touching(pieces, place, step) for step in (-1, 1)))


def _is_marker(pieces: Pieces, place: int) -> bool:
    """The 日 of 十四日 is part of the date."""
    return pieces[place].text == "日" and place > 0 and pieces[place - 1].text == "月"
