"""Finding dates in a sentence: "the 23rd of July", 九一年七月廿三, 23/07/1991."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dialogauth.answers.parsing.cues import FRAMES, Cue
from dialogauth.answers.parsing.numerals import digits_of
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged
from dialogauth.answers.parsing.quantities import is_numeral, is_ordinal, runs

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTH_NAMES = {
    **{name: n for n, month in enumerate(MONTHS, 1) for name in (month.lower(), month.lower()[:3])},
    "sept": 9,
}
ANCHORS = {*MONTH_NAMES, "day", "month", "lunar"}
"""Words beside which a number is part of a date."""
_MARKERS = {"年": "year", "月": "month", "号": "day", "日": "day", "month": "month"}
_FULL_YEAR = re.compile(r"(19|20)\d\d")
_ANY_YEAR = re.compile(r"(19|20)?\d\d")
_LEAP_YEAR = 2000
_FEBRUARY = 2
_LAST_DAY, _LAST_LUNAR_DAY = 31, 30
_LUNAR_MONTHS = {"正月": 1, "元月": 1, "冬月": 11, "腊月": 12}


@dataclass(frozen=True)
class Date:
    day: int | None = None
    month: int | None = None
    year: str | None = None
    """Two figures or four, as it was said."""
    lunar: bool = False
    leap: bool = False
    """Whether it is in the extra month that follows the lunar month of this number."""
    interpretations: tuple["Date", ...] = ()
    """What figures such as 03/04 could mean, in place of the fields."""

    @property
    def real(self) -> bool:
        if not self.day or not self.month or self.month > len(MONTHS):
            return False
        if self.year and not _ANY_YEAR.fullmatch(self.year):
            return False
        solar_days = monthrange(int(self.year or 0) or _LEAP_YEAR, self.month)[1]
        return 0 < self.day <= (_LAST_LUNAR_DAY if self.lunar else solar_days)

    def agrees_with(self, other: "Date") -> bool:
        pairs = ((self.day, other.day), (self.month, other.month), (self.year, other.year))
        same = all(mine is None or theirs is None or mine == theirs for mine, theirs in pairs)
        return same and self.interpretations == other.interpretations

    def filled_from(self, other: "Date") -> "Date":
        return replace(
            self,
            day=other.day if self.day is None else self.day,
            month=other.month if self.month is None else self.month,
            year=self.year or other.year,
            lunar=self.lunar or other.lunar,
        )


def mark_dates(pieces: Pieces) -> list[Piece]:
    """Make each date one mention. "June 12th, no, the 13th" keeps its month."""
    marked: list[Piece] = []
    dates: dict[int, Date] = {}
    current = None
    for piece in _parts(pieces):
        if not isinstance(piece.value, Date):
            within = piece.cue in FRAMES or piece.cue in (None, Cue.LUNAR, Cue.LEAP)
            current = current if within else None
            marked.append(piece)
        elif current is not None and dates[current].agrees_with(piece.value):
            dates[current] = dates[current].filled_from(piece.value)
        else:
            current = len(marked)
            dates[current] = piece.value
            marked.append(piece)
    leap = any(piece.cue is Cue.LEAP for piece in pieces)
    lunar = leap or any(piece.cue is Cue.LUNAR for piece in pieces)
    earlier = Date()
    for place, date in dates.items():
        earlier = date.filled_from(earlier)
        if earlier.day == 0 and earlier.month and earlier.month != _FEBRUARY and not lunar:
            earlier = replace(earlier, day=monthrange(_LEAP_YEAR, earlier.month)[1])
        marked[place] = replace(
            marked[place], value=replace(earlier, lunar=lunar or earlier.lunar, leap=leap)
        )
    return marked


def _parts(pieces: Pieces) -> Iterator[Piece]:
    groups = list(runs(pieces))
    for place, run in enumerate(groups):
        if month := _month(run[0]):
            yield merged(run, Date(month=month))
        elif _is_ordinal_of_something(groups, place):
            yield Piece(run[0].words, Cue.FRAME)
        elif place + 1 < len(groups) and groups[place + 1][0].cue is Cue.VAGUE:
            yield Piece(run[0].words, run[0].cue)
        elif is_numeral(run[0]):
            before = [group[-1] for group in groups[max(place - 4, 0) : place]]
            after = [group[0] for group in groups[place + 1 : place + 4]]
            numerals = [piece for piece in run if is_numeral(piece)]
            yield from (merged(run, part) for part in _read_run(numerals, before[::-1], after))
        else:
            yield replace(run[0], cue=Cue.FRAME) if run[0].text in ("day", "month") else run[0]


def _month(piece: Piece) -> int | None:
    return _LUNAR_MONTHS.get(piece.text) or MONTH_NAMES.get(piece.text)


def _is_ordinal_of_something(groups: Sequence[Pieces], place: int) -> bool:
    """As in "our tenth anniversary"."""
    if len(groups[place]) > 1 or not is_ordinal(groups[place][0]) or place + 1 == len(groups):
        return False
    noun = groups[place + 1][0]
    after_month = place > 0 and _beside_month([group[-1] for group in groups[:place][::-1]])
    is_noun = noun.cue in (None, Cue.ABOUT) and not noun.pause and not noun.mention
    return is_noun and noun.text not in ANCHORS and (not after_month or groups[place][0].pause)


def _read_run(run: Pieces, before: Pieces, after: Pieces) -> Iterator[Date]:
    """The pieces on either side come nearest first."""
    following = [piece for piece in after[:2] if piece.text not in ("lunar",)]
    marker = _MARKERS.get(following[0].text) if following and not following[0].pause else None
    earlier = [piece.text for piece in before if piece.cue is not Cue.LINK and piece.text != "day"]
    if len(run) == 1 and is_ordinal(run[0]) and _follows_ordinal(before):
        marker = "month"
    if earlier[:2] == ["初", "年"] or (
        earlier[:1] == ["年"] and not marker and _is_bare_year(before)
    ):
        # 年初三 and 年廿八 count from the lunar new year and up to it.
        day = int(digits_of(run))
        yield Date(day, 1 if earlier[0] == "初" else len(MONTHS), lunar=True)
    elif marker == "year":
        yield Date(year=digits_of(run))
    elif marker:
        for digits in _breaths(run):
            if _FULL_YEAR.fullmatch(digits):
                yield Date(year=digits)
            else:
                yield Date(month=int(digits)) if marker == "month" else Date(day=int(digits))
    elif before and before[0].text in ("月", "初", *_LUNAR_MONTHS):
        yield from (Date(day=int(digits)) for digits in _breaths(run))
    elif len(before) > 1 and _month(before[0]) and _follows_a_day(run, before):
        yield Date(year=digits_of(run))
    elif _beside_month(before) or _beside_month(after) or is_ordinal(run[0]):
        yield from _day_and_year(run)
    else:
        slashed = any(piece.words[0].gap == "/" for piece in run[1:])
        yield _figures_only([digits_of([piece]) for piece in run], slashed=slashed)


def _breaths(run: Pieces) -> list[str]:
    return "".join(" " * piece.pause + digits_of([piece]) for piece in run).split()


def _follows_ordinal(before: Pieces) -> bool:
    """In "the 21st of the fifth", the fifth is a month."""
    return (
        len(before) > 2
        and (before[1].text, before[0].text) == ("of", "the")
        and is_ordinal(before[2])
    )


def _is_bare_year(before: Pieces) -> bool:
    return len(before) == 1 or not is_numeral(before[1])


def _beside_month(others: Pieces) -> bool:
    other = next((piece for piece in others if piece.cue not in FRAMES), None)
    return other is not None and _month(other) is not None


def _follows_a_day(run: Pieces, before: Pieces) -> bool:
    """In "3 May 12" the 12 can only be a year."""
    day = before[2] if before[1].text == "of" and len(before) > 2 else before[1]
    # After a pause, only a leading zero tells a year from a second try at the day.
    apart = run[0].pause and not digits_of(run).startswith("0")
    year = _ANY_YEAR.fullmatch(digits_of(run)) and not apart and not is_ordinal(run[0])
    return bool(year) and 0 < len(digits_of([day])) <= 2 and not before[0].pause


def _day_and_year(run: Pieces) -> Iterator[Date]:
    while run:
        whole = digits_of(run)
        short_year = len(whole) == 2 and (int(whole) > _LAST_DAY and len(run) == 1)
        full_year = _FULL_YEAR.fullmatch(whole) and len(_breaths(run)) == 1
        if not is_ordinal(run[0]) and (short_year or full_year):
            yield Date(year=whole)
            return
        # "Oh three" and "one five" are each one day.
        pair = len(digits_of(run[:2])) == len(_breaths(run[:2])[0]) == 2
        taken = 2 if pair and not is_ordinal(run[0]) else 1
        first, run = digits_of(run[:taken]), run[taken:]
        yield Date(year=first) if _FULL_YEAR.fullmatch(first) else Date(day=int(first))
        if _FULL_YEAR.fullmatch(rest := digits_of(run)) or re.fullmatch(r"0\d", rest):
            yield Date(year=rest)
            return


def _figures_only(groups: Sequence[str], *, slashed: bool) -> Date:
    whole = "".join(groups)
    if _FULL_YEAR.fullmatch(whole) and len(groups[0]) > 1 and not slashed:
        return Date(year=whole)
    if len(groups) == 1 and len(whole) <= 2:
        return Date(day=int(whole)) if int(whole) <= _LAST_DAY else Date(year=whole)
    interpretations = _interpretations([groups]) or _interpretations(_splits(whole))
    if len(interpretations) == 1:
        return interpretations[0]
    return Date(interpretations=interpretations or (Date(),))


def _splits(digits: str) -> Iterator[Sequence[str]]:
    """A recogniser may run the figures together, as in 52766."""
    yield digits[:4], digits[4:6], digits[6:]
    for first in (1, 2):
        for second in (first + 1, first + 2):
            yield digits[:first], digits[first:second], digits[second:]


def _interpretations(ways: Iterable[Sequence[str]]) -> tuple[Date, ...]:
    dates = []
    for groups in ways:
        if len(groups) < 2 or not all(groups[:2]):
            continue
        first, second, rest = groups[0], groups[1], "".join(groups[2:])
        if len(first) == 4:
            dates.append(Date(int(rest or 0), int(second), first))
        elif len(first) <= 2 and len(second) <= 2:
            dates.append(Date(int(first), int(second), rest or None))
            dates.append(Date(int(second), int(first), rest or None))
    return tuple(dict.fromkeys(date for date in dates if date.real))
