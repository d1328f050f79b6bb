"""Which numerals in a sentence belong together, and which are irrelevant."""

from collections.abc import Container, Iterator

from dialogauth.answers.parsing.cues import Cue
from dialogauth.answers.parsing.numerals import Numeral
from dialogauth.answers.parsing.pieces import Piece, Pieces, touching

_ALSO_WORDS = ("one", "first", "second", "一")
_WITHIN_A_NUMBER = (Cue.HESITATION, Cue.JOINER)


def is_numeral(piece: Piece | None) -> bool:
    return piece is not None and isinstance(piece.value, Numeral)


def is_ordinal(piece: Piece | None) -> bool:
    return piece is not None and isinstance(piece.value, Numeral) and piece.value.ordinal


def runs(pieces: Pieces) -> Iterator[Pieces]:
    """Group numerals separated only by a pause or an "um". Every other piece comes alone."""
    start = 0
    while start < len(pieces):
        end = start + 1
        for place in range(end, len(pieces)) if is_numeral(pieces[start]) else ():
            if is_numeral(pieces[place]):
                end = place + 1
            elif pieces[place].cue not in _WITHIN_A_NUMBER:
                break
        yield pieces[start:end]
        start = end


def drop_incidental(pieces: Pieces, anchors: Container[str] = ()) -> list[Piece]:
    """Forget the numbers in "ten years", "flat 3", "the sixth one" and 三文治."""
    return [
        Piece(piece.words, Cue.FRAME)
        if is_numeral(piece) and _incidental(pieces, place, anchors)
        else piece
        for place, piece in enumerate(pieces)
    ]


def _incidental(pieces: Pieces, place: int, anchors: Container[str]) -> bool:
    before, after = touching(pieces, place, -1), touching(pieces, place, 1)
    if pieces[place].text == "one" and is_ordinal(before):
        return True
    if any(other and (is_numeral(other) or other.text in anchors) for other in (before, after)):
        return False
    text = pieces[place].text
    common = text in _ALSO_WORDS or (len(text) == 1 and not text.isascii())
    return (
        (before is not None and before.cue is Cue.LABEL)
        or (after is not None and after.cue is Cue.UNIT)
        or (common and after is not None and after.unknown)
        or (text in _ALSO_WORDS and before is not None and before.unknown)
    )
