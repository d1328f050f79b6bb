"""Finding strings of digits and letters in a sentence: "kay 4821", H R 零四五七."""

from collections.abc import Iterator
from itertools import pairwise

from dialogauth.answers.parsing.cues import FILLERS, Cue, language_data
from dialogauth.answers.parsing.numerals import Numeral, digits_of
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged, touching
from dialogauth.answers.parsing.quantities import is_numeral, runs

FRAGMENT = 3
"""Fewer characters than this are hardly ever a whole code."""
_LONGEST_ACRONYM = 6
_WORD_OR_CHARACTER = {"oh": "0", "a": "A", "you": "U", "why": "Y", "i": "I", "be": "B", "are": "R"}
_ADDING = ("", "and", "同", "同埋", "加")
_PADDING = FILLERS | {Cue.NAMING}
_REPEATS = {"double": 2, "triple": 3, "孖": 2}
_NEVER_LETTERS = frozenset(Cue) - {Cue.FRAME, Cue.NAMING}


def read_letters(pieces: Pieces) -> list[Piece]:
    """Give letters, their names and acronyms as numerals, so that they join the digits."""
    read = list(pieces)
    for place, piece in enumerate(pieces):
        if _explains_letter(pieces, place):
            read[place : place + 3] = [
                merged([piece], Numeral(piece.text.upper())),
                *(Piece(other.words, Cue.JOINER) for other in pieces[place + 1 : place + 3]),
            ]
        elif piece.text in _REPEATS and _is_letter(letter := touching(pieces, place, 1)) and letter:
            repeated = Numeral(_letter_or_word(letter).upper() * _REPEATS[piece.text])
            read[place : place + 2] = [merged([piece], repeated), Piece(letter.words, Cue.JOINER)]
        elif read[place] is piece and (letters := _letters(pieces, place)):
            read[place] = merged([piece], Numeral(letters.upper()))
    return read


def mark_codes(pieces: Pieces, wanted: str) -> Iterator[Piece]:
    """Make each string one mention. Where it can be read two ways, `wanted` decides."""
    before = None
    for run in runs(_joined(pieces)):
        if any(map(str.isdecimal, digits_of(run))):
            ways = [digits_of(run), *_restarts(run)]
            if before and before.text in _WORD_OR_CHARACTER:
                ways.append(_WORD_OR_CHARACTER[before.text] + ways[0])
            if run[0].text == "a" and any(piece.cue is Cue.JOINER for piece in run[2:3]):
                ways.append(ways[0][1:])  # "A one and then four nines".
            if any(piece.text == "double" and piece.value == Numeral("UU") for piece in run):
                ways.append(ways[0].replace("UU", "W"))
            said = next((way for way in ways if same_code(way, wanted)), ways[0])
            yield merged(run, said)
        else:
            yield from (Piece(piece.words, piece.cue) for piece in run)
        before = run[-1]


def same_code(said: str, code: str) -> bool:
    """The letter O and a zero are both "oh"."""
    return said.replace("O", "0") == code.replace("O", "0")


def _joined(pieces: Pieces) -> list[Piece]:
    """Let "and then" join two groups, and "and" a last digit or two: "three eights and a six"."""
    joined, sequence = list(pieces), language_data().relations["sequence"]
    numerals = [place for place, piece in enumerate(pieces) if is_numeral(piece)]
    for last, following in pairwise(numerals):
        between = [piece for piece in pieces[last + 1 : following] if piece.cue not in _PADDING]
        link = "".join(piece.text for piece in between).removesuffix("a").removesuffix("an")
        tail = len(digits_of(next(runs(pieces[following:])))) < FRAGMENT
        repeats = len(pieces[following].words) > 1 and len(set(digits_of([pieces[following]]))) == 1
        stated = any(piece.cue is Cue.NAMING for piece in pieces[last + 1 : following])
        if link in sequence or (link in _ADDING and (tail or repeats) and not stated):
            joined[last + 1 : following] = [
                Piece(piece.words, Cue.JOINER) for piece in pieces[last + 1 : following]
            ]
    return joined


def _restarts(run: Pieces) -> Iterator[str]:
    """The last part of a run, where all before it was that part again, or a false start."""
    groups = [digits_of([piece]) for piece in run]
    whole, start = "".join(groups), 0
    last_breath = max((place for place, piece in enumerate(run) if piece.pause), default=0)
    for place in range(1, len(run)):
        start += len(groups[place - 1])
        before, last = whole[:start], whole[start:]
        if len(last) < FRAGMENT or not (run[place].pause or groups[place] == last):
            continue
        # "35, 3572" begins again, but "3, 3, 5, 7, 2" has a digit too many.
        begun = place == last_breath and start > 1 and last.startswith(before)
        if begun or before == last * (start // len(last) or 1):
            yield last


def _explains_letter(pieces: Pieces, place: int) -> bool:
    """As in "K for kite"."""
    match [piece.text for piece in pieces[place : place + 3]]:
        case [letter, "for" | "asin", word]:
            return _is_letter(pieces[place]) and word.startswith(letter)
    return False


def _letters(pieces: Pieces, place: int) -> str | None:
    piece = pieces[place]
    word = piece.words[0]
    if piece.mention or len(piece.words) > 1 or not word.written.isalpha() or word.chinese:
        return None
    before, after = touching(pieces, place, -1), touching(pieces, place, 1)
    glued = (before and before.mention and not word.gap) or (
        after and after.mention and not after.words[0].gap
    )
    if glued:
        return word.text
    letters = _letter_or_word(piece)
    if piece.cue is None:
        acronym = word.written.isupper() or set(letters).isdisjoint("aeiouy")
        return letters if len(letters) <= (_LONGEST_ACRONYM if acronym else 1) else None
    # "It's a 3572" and "3572 I think" hold no letter, but "IT 3572" and "aitch are 35" do.
    shouted = before and before.cue and len(before.text) > 1 and before.words[0].written.isupper()
    capitals = word.written.isupper() and not shouted and piece.cue not in _NEVER_LETTERS
    if capitals and (after is None or after.mention):
        return word.text
    spelled = any(
        other and _is_letter(other) and (not other.cue or len(other.text + piece.text) == 2)
        for other in (before, after)
    )
    return letters if _is_letter(piece) and spelled else None


def _letter_or_word(piece: Piece) -> str:
    return language_data().letters.get(piece.text, piece.text)


def _is_letter(piece: Piece | None) -> bool:
    return piece is not None and len(text := _letter_or_word(piece)) == 1 and "a" <= text <= "z"
