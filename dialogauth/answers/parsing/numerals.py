"""Reading spoken numbers: "twenty-three", "double oh", 廿三, 孖八, 百二."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from dialogauth.answers.parsing.cues import FILLERS, FRAMES, Cue, language_data
from dialogauth.answers.parsing.phonetics import syllables
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged, nearest, touching
from dialogauth.answers.parsing.spelling import CARDINALS, CHINESE_DIGITS, ORDINALS


@dataclass(frozen=True)
class Numeral:
    """One spoken group, such as "sixty-six". A longer number is often several."""

    digits: str
    ordinal: bool = False


class _Part(Enum):
    SMALL = auto()
    TENS = auto()
    TEN = auto()
    SCALE = auto()
    REPEAT = auto()
    FIGURES = auto()


@dataclass(frozen=True)
class _Atom:
    part: _Part
    value: int
    ordinal: bool = False


def _english(value: int, *, ordinal: bool) -> _Atom:
    part = _Part.SMALL if value < 20 else _Part.TENS if value < 100 else _Part.SCALE
    return _Atom(part, value, ordinal)


def _all(part: _Part, **values: int) -> dict[str, _Atom]:
    return {word: _Atom(part, value) for word, value in values.items()}


_ATOMS = {
    **{word: _english(value, ordinal=False) for value, word in CARDINALS.items()},
    **{word: _english(value, ordinal=True) for value, word in ORDINALS.items()},
    **{word: _Atom(_Part.SMALL, value) for value, word in enumerate(CHINESE_DIGITS)},
    **_all(_Part.SMALL, nought=0, naught=0, nil=0, niner=9, 〇=0, 幺=1, 两=2),
    **_all(_Part.SMALL, 壹=1, 贰=2, 叁=3, 肆=4, 伍=5, 陆=6, 柒=7, 捌=8, 玖=9),
    **_all(_Part.TENS, fourty=40, 廿=20, 卅=30, 卌=40),
    **_all(_Part.TEN, 十=10, 拾=10),
    **_all(_Part.SCALE, 百=100, 千=1000, 万=10_000),
    **_all(_Part.REPEAT, double=2, triple=3, treble=3, quadruple=4, 孖=2),
}
_SYLLABLES = dict(
    zip(
        ("ling4", "jat1", "ji6", "saam1", "sei3", "ng5", "luk6", "cat1", "baat3", "gau2", "sap6"),
        CHINESE_DIGITS + "十",
        strict=True,
    ),
    jaa6="廿",
    maa1="孖",
)
_CONTRACTED_TEN = ("呀", "啊", "吖", "亚", "阿")
_DOZENS = ("dozen", "打")
_SCALES = (10_000, 1000, 100)
_FIGURES = re.compile(r"(\d+)(st|nd|rd|th)?")
_OPENING = FILLERS | {Cue.NAMING}
_COUNTERS = frozenset("年月号日楼层个")
_PLURALS = {f"{word}{ending}": value for value, word in CARDINALS.items() for ending in ("s", "es")}


def read_numerals(pieces: Pieces, anchors: Container[str] = ()) -> list[Piece]:
    """Give each spoken group as one piece, whose value is a `Numeral`.

    Anchors are words that a number is expected after, as in "August ate".
    """
    atoms = [_atom(piece) for piece in pieces]
    # A word that only sounds like a digit counts beside one, which may itself be such a word.
    for place in (*range(len(pieces)), *reversed(range(len(pieces)))):
        atoms[place] = atoms[place] or _sounded(pieces, atoms, place, anchors)
    parser = _Parser(pieces, atoms)
    read = []
    place = 0
    while place < len(pieces):
        numeral, end = parser.group(place) or (None, place + 1)
        read.append(merged(pieces[place:end], numeral) if numeral else pieces[place])
        place = end
    return read


def digits_of(pieces: Pieces) -> str:
    return "".join(piece.value.digits for piece in pieces if isinstance(piece.value, Numeral))


def _atom(piece: Piece) -> _Atom | None:
    if piece.mention or len(piece.words) > 1:
        return None
    if figures := _FIGURES.fullmatch(piece.text):
        return _Atom(_Part.FIGURES, int(figures[1]), bool(figures[2]))
    # "Seven's my lucky number".
    return _ATOMS.get(piece.text[:-1] if piece.words[0].written.endswith("'s") else piece.text)


def _sounded(
    pieces: Pieces, atoms: Sequence[_Atom | None], place: int, anchors: Container[str]
) -> _Atom | None:
    piece = pieces[place]
    if piece.mention or len(piece.words) > 1:
        return None
    follows, leads = (0 <= at < len(atoms) and bool(atoms[at]) for at in (place - 1, place + 1))
    before, after = touching(pieces, place, -1), touching(pieces, place, 1)
    if _is_oh(piece):
        # "Oh, 3572" only exclaims, where "oh four" and "four, oh, eight" count.
        again = any(
            _is_oh(other)
            for other in (*pieces[max(place - 1, 0) : place], *pieces[place + 1 :][:1])
        )
        trails = follows and (before or leads or again or place == len(pieces) - 1)
        return _ATOMS["zero"] if (leads and (after or again)) or trails else None
    if piece.text in _CONTRACTED_TEN and _is_digit(atoms, place - 1) and before:
        # 三呀一 is 三十一 said quickly.
        return _ATOMS["十"] if after and _is_digit(atoms, place + 1) else None
    anchor = nearest(pieces, place, -1, [Cue.LINK])
    follows |= piece.unknown and anchor is not None and anchor.text in anchors
    alone = len(pieces) == 1 or (
        not piece.cue and not any(nearest(pieces, place, step, FRAMES) for step in (-1, 1))
    )
    if piece.words[0].chinese:
        counted = after is not None and after.text in _COUNTERS
        return (
            _syllable(piece) if not piece.cue and (follows or leads or counted or alone) else None
        )
    opens = follows or not before or before.cue in _OPENING or _homophone(before)
    closes = leads or not after or after.cue in FILLERS or _homophone(after)
    return _homophone(piece) if opens and closes and (follows or leads or alone) else None


def _is_oh(piece: Piece) -> bool:
    return piece.text in ("oh", "o")


def _is_digit(atoms: Sequence[_Atom | None], place: int) -> bool:
    atom = atoms[place] if 0 <= place < len(atoms) else None
    return atom is not None and atom.part in (_Part.SMALL, _Part.FIGURES) and 0 < atom.value < 10


def _syllable(piece: Piece) -> _Atom | None:
    sounds = sorted(syllables(piece.words[0]) & _SYLLABLES.keys())
    return _ATOMS[_SYLLABLES[sounds[0]]] if sounds else None


def _homophone(piece: Piece) -> _Atom | None:
    return _ATOMS.get(language_data().number_mishearings.get(piece.text, ""))


@dataclass
class _Parser:
    pieces: Pieces
    atoms: Sequence[_Atom | None]

    def group(self, start: int) -> tuple[Numeral, int] | None:
        atom = self.atoms[start]
        if atom is None:
            return (Numeral("12"), start + 1) if self.pieces[start].text == "dozen" else None
        if atom.part is _Part.SMALL and self._text(start + 1) in _DOZENS:
            return Numeral(str(12 * atom.value)), start + 2
        if repeated := self._repeated(start, atom):
            return repeated
        if atom.part is _Part.FIGURES and not self._next(start + 1, _Part.SCALE, _Part.TEN):
            return Numeral(self.pieces[start].text.rstrip("stndrh"), atom.ordinal), start + 1
        if not (read := self._scaled(start, 0)):
            return None
        value, end = read
        last = self.atoms[end - 1]
        ordinal = last is not None and last.ordinal
        return Numeral(str(value), ordinal), end

    def _repeated(self, start: int, atom: _Atom) -> tuple[Numeral, int] | None:
        """Double eight, 孖八, three zeros, 三個零."""
        text = self._text(start + 1)
        if atom.part is _Part.REPEAT:
            place = start + 1
        elif not 1 <= atom.value <= 9:
            return None
        elif text in _PLURALS and atom.value > 1:
            return Numeral(str(_PLURALS[text]) * atom.value), start + 2
        elif text == "个" and self._text(start + 3) not in ("个", "十"):
            place = start + 2
        else:
            return None
        if (digit := self._next(place, _Part.SMALL, _Part.FIGURES)) and not digit.ordinal:
            said = self._text(place) if digit.part is _Part.FIGURES else str(digit.value)
            return Numeral(said[0] * (atom.value - 1) + said), place + 1
        return None

    def _scaled(self, start: int, level: int) -> tuple[int, int] | None:
        if level == len(_SCALES):
            return self._below_hundred(start)
        scale = _SCALES[level]
        head = self._scaled(start, level + 1)
        count, place = head or (1, start)
        word = self._next(place, _Part.SCALE) if head else self.atoms[place]
        if word is None or replace(word, ordinal=False) != _Atom(_Part.SCALE, scale) or not count:
            return head
        return self._remainder(count * scale, place + 1, level)

    def _remainder(self, total: int, place: int, level: int) -> tuple[int, int]:
        joined = self._text(place) in ("and", "零", "〇")
        start = place + joined
        rest = self._scaled(start, level + 1) if self._next(start, *_Part) else None
        if rest is None or not 0 < rest[0] < _SCALES[level]:
            return total, place
        value, end = rest
        if not joined and value < 10 and self.pieces[place - 1].words[0].chinese:
            # 百二 is 120, and 三千五 is 3,500.
            value *= _SCALES[level] // 10
        return total + value, end

    def _below_hundred(self, start: int) -> tuple[int, int] | None:
        atom = self.atoms[start]
        if atom is None or atom.part in (_Part.SCALE, _Part.REPEAT):
            return None
        value, end = atom.value, start + 1
        if _is_digit(self.atoms, start) and self._next(end, _Part.TEN):
            value, end = value * 10, end + 1
        elif atom.part in (_Part.SMALL, _Part.FIGURES) or atom.ordinal:
            return value, end
        # A recogniser may mix the two ways of writing, as in 廿5.
        chinese = self.pieces[end - 1].words[0].chinese
        end += atom.part is _Part.TENS and self._text(end) in _CONTRACTED_TEN
        unit = self._next(end, _Part.SMALL, *[_Part.FIGURES] * chinese)
        # In 三十四十 the 四 begins the next group, but in 十二十三 the 二 ends this one.
        taken = value > 10 and self._next(end + 1, _Part.TEN) and atom.part is _Part.SMALL
        return (
            (value + unit.value, end + 1)
            if unit and 0 < unit.value < 10 and not taken
            else (value, end)
        )

    def _next(self, place: int, *parts: _Part) -> _Atom | None:
        """The atom at a place, if it runs on from the one before and is of these parts."""
        atom = self.atoms[place] if self._text(place) else None
        return atom if atom and atom.part in parts else None

    def _text(self, place: int) -> str:
        return (
            self.pieces[place].text
            if place < len(self.pieces) and not self.pieces[place].pause
            else ""
        )
