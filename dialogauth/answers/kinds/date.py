"""A day and a month, and a year that may be left out but not be wrong."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dialogauth.answers.expected import Claims, Expected, Parser
from dialogauth.answers.parsing.claims import resolve_claims
from dialogauth.answers.parsing.cues import language_data
from dialogauth.answers.parsing.dates import ANCHORS, MONTH_NAMES, MONTHS, Date, mark_dates
from dialogauth.answers.parsing.lexicon import Lexicon
from dialogauth.answers.parsing.numerals import read_numerals
from dialogauth.answers.parsing.pieces import Piece, cut
from dialogauth.answers.parsing.qualifiers import mark_shifts, mark_unknowns
from dialogauth.answers.parsing.quantities import drop_incidental
from dialogauth.answers.parsing.spelling import spell_digits, spell_number, with_ordinal_ending
from dialogauth.answers.parsing.words import split_words
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.errors import AmbiguousAnswer
from dialogauth.domain.questions import Kind, Language

_LIKELY_YEARS = 5
"""Whoever has heard or seen a person can place their year of birth about this well."""
_LAST_SHORT_YEAR = "35"
"""Two-digit years up to this one are in the 2000s."""


class DateParser(Parser[Date]):
    kind = Kind.DATE

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def _parse(self, heard: str) -> Claims[Date]:
        pieces = cut(split_words(heard), self._terms.cues, [_named_days()])
        pieces = [self._dated(piece) if piece.mention else piece for piece in pieces]
        dates = mark_dates(drop_incidental(read_numerals(pieces, MONTH_NAMES), ANCHORS))
        marked = mark_unknowns(mark_shifts(dates, dates=True))
        return resolve_claims(marked, past=self._terms.entry.past)

    def _dated(self, named_day: Piece) -> Piece:
        return replace(named_day, value=self._parse(str(named_day.value)).sole)

    def _is_complete(self, value: Date, heard: str) -> bool:
        return not value.interpretations and bool(value.day) and value.month is not None


class ExpectedDate(Expected[Date]):
    kind = Kind.DATE

    def __init__(self, terms: QuestionTerms, typed: str, *, needs_year: bool = False) -> None:
        self._terms, self.parser = terms, DateParser(terms)
        date = self.claims(typed).sole or Date()
        if len(date.interpretations) > 1:
            raise AmbiguousAnswer(
                typed, tuple(_written(_in_full(way)) for way in date.interpretations)
            )
        if not date.real:
            raise terms.refusal("is not one real date", "Type one such as 23 July or 23 July 1991")
        self._date, self._needs_year = _in_full(date), needs_year and bool(date.year)
        self.text = _written(self._date)
        day = terms.guessability(_written(replace(date, year=None)))
        self.guessability = day / _LIKELY_YEARS if self._needs_year else day

    def strictest(self) -> Expected[Date]:
        return ExpectedDate(self._terms, self.text, needs_year=True)

    def spoken(self, language: Language) -> Sequence[str]:
        dates = [self._date] if self._needs_year else [self._date, replace(self._date, year=None)]
        return [way for date in dict.fromkeys(dates) for way in _ways(date, language)]

    def _is(self, value: Date) -> bool:
        year = self._date.year
        excused = not year or not (value.year or self._needs_year)
        same_year = excused or value.year in (year, (year or "")[2:])
        return same_year and replace(value, year=year) == self._date


@cache
def _named_days() -> Lexicon:
    return Lexicon.of_texts(language_data().named_days, plurals=False)


def _in_full(date: Date) -> Date:
    if not date.year or len(date.year) == 4:
        return date
    return replace(date, year=("20" if date.year <= _LAST_SHORT_YEAR else "19") + date.year)


def _written(date: Date) -> str:
    day = f"{date.day} {MONTHS[(date.month or 0) - 1]} {date.year or ''}".strip()
    return _calendar(date, "en") + day


def _calendar(date: Date, language: Language) -> str:
    lunar, leap = ("農曆", "閏") if language == "yue" else ("lunar ", "leap ")
    return lunar * date.lunar + leap * date.leap


def _ways(date: Date, language: Language) -> list[str]:
    day, month, year = date.day or 0, date.month or 0, date.year
    if language == "yue":
        figures = (f"{year}年" if year else "") + f"{month}月{day}"
        spelled = spell_digits(year, language) + "年" if year else ""
        spelled += "月".join(spell_number(str(part), language) for part in (month, day))
        ways = [way + ending for way in (figures, spelled) for ending in "號日"]
        if date.lunar:
            name = "正" if month == 1 else spell_number(str(month), language)
            ways.insert(0, f"{name}月{'初' * (day <= 10)}{spell_number(str(day), language)}")
        return [_calendar(date, language) + way for way in ways]
    name, nth = MONTHS[month - 1], with_ordinal_ending(day)
    ways = [f"{name} {nth}", f"{name} {day}", f"{nth} of {name}", f"{day} {name}"]
    ways = [f"{way}, {year}" if year else way for way in ways]
    if year and day > len(MONTHS):
        ways.append(f"{month}-{day}-{year[2:]}")
    return [_calendar(date, language) + way for way in ways]
