"""Turning a manifest's transcripts into answers to try: the right one, wrong ones, near misses."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from dialogauth.answers.bank import Bank
from dialogauth.answers.expected import Expected
from dialogauth.answers.parsing.dates import MONTHS
from dialogauth.answers.parsing.numerals import digits_of, read_numerals
from dialogauth.answers.parsing.pieces import Piece
from dialogauth.answers.parsing.words import has_chinese, split_words
from dialogauth.domain.decision import CHALLENGE
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH
from dialogauth.domain.questions import Challenge, Kind
from dialogauth.evaluation.manifest import MANIFEST_COLUMNS, Clip, read_manifest
from dialogauth.evaluation.tables import read_table

_NEAR_MISSES = 3
_FEWEST_UNRELATED, _MOST_UNRELATED = 10, 100
"""For each clip. A question with few clips gets more, so that it has about a thousand."""
_WANTED_UNRELATED = 1000
_CHALLENGE_DIGITS = 5
_SHORTEST_ID = 3
_MOST_WORDS, _MOST_CHARACTERS = 3, 7
_MONTH = re.compile("|".join([*MONTHS, "月"]), re.IGNORECASE)


class NoAnswers(BadInput):
    """A manifest has no transcript that could answer a question."""


class Truth(StrEnum):
    RIGHT = "right"
    UNRELATED = "unrelated"
    NEAR = "near"


@dataclass(frozen=True)
class SpokenAnswer:
    """A clip, taken as the answer to one question."""

    clip: Clip
    question: str
    """An id in the bank, or `CHALLENGE`."""
    answer: Expected[Any]

    @property
    def kind(self) -> str:
        return CHALLENGE if self.question == CHALLENGE else self.answer.kind


@dataclass(frozen=True)
class AnswerTrial:
    spoken: SpokenAnswer
    enrolled: Expected[Any]
    truth: Truth


def read_trials(manifest: Path, bank: Bank) -> dict[Clip, list[AnswerTrial]]:
    """Use each clip whose `text` is an answer, to its `question` or else to one that fits."""
    rows = read_table(manifest, MANIFEST_COLUMNS)
    answers: list[SpokenAnswer] = []
    for clip, row in zip(read_manifest(manifest), rows, strict=True):
        if not row["question"]:
            answers += _as_answers(clip, bank)
            continue
        try:
            answers.append(
                SpokenAnswer(clip, row["question"], _expect(bank, row["question"], clip.text))
            )
        except BadInput as error:
            raise row.error(str(error)) from None
    if not answers:
        raise NoAnswers(
            f"{manifest} has no clip whose `text` is a date, a number or a short phrase. "
            "Add that column, and a `question` column for longer answers."
        )
    groups = defaultdict(list)
    for spoken in answers:
        groups[spoken.clip.set, spoken.question].append(spoken)
    trials: dict[Clip, list[AnswerTrial]] = defaultdict(list)
    for group in groups.values():
        pool = list({spoken.answer.text: spoken.answer for spoken in group}.values())
        count = min(max(_WANTED_UNRELATED // len(group) + 1, _FEWEST_UNRELATED), _MOST_UNRELATED)
        for spoken in group:
            trials[spoken.clip] += _trials(spoken, pool, count, bank)
    return dict(trials)


def _expect(bank: Bank, question: str, text: str) -> Expected[Any]:
    if question == CHALLENGE:
        digits = all(digits_of([piece]) for piece in _numerals(text)) and _figures(text)
        return bank.expect_challenge(Challenge(digits) if digits else Challenge.of_text(text))
    return bank.expect(question, text)


def _as_answers(clip: Clip, bank: Bank) -> Iterator[SpokenAnswer]:
    for question in _fitting_questions(clip.text):
        # A date such as "3 4" is ambiguous, and a bank may have retired the question.
        with suppress(BadInput):
            answer = _expect(bank, question, clip.text)
            # A clip that says "I don't know" is no answer.
            if not answer.always_doubted:
                yield SpokenAnswer(clip, question, answer)


def _fitting_questions(text: str) -> list[str]:
    words, figures = split_words(text), _figures(text)
    others = sum(len(piece.words) for piece in _numerals(text) if not digits_of([piece]))
    if figures and _MONTH.search(text) and others <= _MOST_WORDS:
        return ["birthday"]
    # In English, one word may introduce a number.
    if figures and others <= (0 if has_chinese(text) else 1):
        if len(figures) < _SHORTEST_ID:
            return ["lucky-number"]
        return [
            "staff-id",
            *(
                [CHALLENGE]
                if not others and len(figures) == len(words) == _CHALLENGE_DIGITS
                else []
            ),
        ]
    if has_chinese(text):
        return ["pet-name"] if sum(map(str.isalnum, text)) <= _MOST_CHARACTERS else []
    return ["pet-name"] if 0 < len(words) <= _MOST_WORDS and not figures else []


def _numerals(text: str) -> list[Piece]:
    return read_numerals([Piece((word,)) for word in split_words(text)])


def _figures(text: str) -> str:
    return digits_of(_numerals(text))


def _trials(
    spoken: SpokenAnswer, pool: Sequence[Expected[Any]], count: int, bank: Bank
) -> Iterator[AnswerTrial]:
    def enrol(texts: Iterable[str]) -> Iterator[Expected[Any]]:
        for text in texts:
            with suppress(BadInput):  # There is no 31 April.
                yield _expect(bank, spoken.question, text)

    chance = random.Random(spoken.clip.name)
    yield AnswerTrial(spoken, spoken.answer, Truth.RIGHT)
    of_others = chance.sample(pool, min(len(pool), 2 * count))
    wrong = chain(of_others, enrol(_made_up(spoken.answer, chance, count)))
    for other in islice((other for other in wrong if _unrelated(spoken, other)), count):
        yield AnswerTrial(spoken, other, Truth.UNRELATED)
    near = list(_near_misses(spoken.answer))
    for other in enrol(chance.sample(near, min(len(near), _NEAR_MISSES))):
        yield AnswerTrial(spoken, other, Truth.NEAR)


def _made_up(answer: Expected[Any], chance: random.Random, count: int) -> Iterator[str]:
    """More dates and numbers, for when the other clips give too few."""
    if answer.kind is Kind.DATE:
        year = re.findall(r"\d{4}", answer.text)
        for _ in range(2 * count):
            yield " ".join([str(chance.randint(1, 31)), chance.choice(MONTHS), *year])
    elif answer.kind is Kind.NUMBER:
        yield from map(str, chance.sample(range(100), 100))
    elif answer.kind is Kind.DIGITS:
        for _ in range(2 * count):
            yield re.sub(r"\d", lambda _: str(chance.randrange(10)), answer.text)


def _unrelated(spoken: SpokenAnswer, other: Expected[Any]) -> bool:
    if other.text == spoken.answer.text or other.judge(spoken.clip.text) == MATCH:
        return False
    in_figures = other.kind in (Kind.DATE, Kind.DIGITS)
    return not in_figures or Levenshtein.distance(other.text, spoken.answer.text) > 1


def _near_misses(answer: Expected[Any]) -> Iterator[str]:
    """One day off, or one digit off."""
    text = answer.text
    if answer.kind is Kind.DATE and (day := re.search(r"\d+", text)):
        for step in (-1, 1):
            yield f"{text[: day.start()]}{int(day[0]) + step}{text[day.end() :]}"
    elif answer.kind in (Kind.DIGITS, Kind.NUMBER):
        for digit in re.finditer(r"\d", text):
            for other in "0123456789".replace(digit[0], ""):
                yield text[: digit.start()] + other + text[digit.end() :]
