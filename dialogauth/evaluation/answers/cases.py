"""Judging a table of typed cases: an enrolled answer, a transcript and the right verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dialogauth.answers.bank import Bank
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Content
from dialogauth.domain.progress import track
from dialogauth.evaluation.tables import Row, read_table

CASE_COLUMNS = ("question", "enrolled", "heard", "expected")


class Case(NamedTuple):
    line: int
    question: str
    enrolled: str
    heard: str
    expected: Content
    result: Content


def is_manifest(file: Path) -> bool:
    """Anything else is read as cases, whose reader says what is wrong with it."""
    try:
        return "expected" not in read_table(file, ["path"])[0].cells
    except BadInput as error:
        if "has no column named" not in str(error):
            raise
        return False


def judge_cases(path: Path, bank: Bank) -> list[Case]:
    return [_judge(row, bank) for row in track(read_table(path, CASE_COLUMNS), "Judging")]


def tally(outcomes: Sequence[tuple[Content, Content]]) -> dict[str, int]:
    """Count pairs of what was expected and what resulted."""
    wrong = [result for expected, result in outcomes if result is not expected]
    return {
        "cases": len(outcomes),
        "correct": len(outcomes) - len(wrong),
        "false_matches": wrong.count(Content.MATCH),
    }


def _judge(row: Row, bank: Bank) -> Case:
    question, enrolled, heard, expected = (row[column] for column in CASE_COLUMNS)
    if expected.casefold() not in list(Content):
        raise row.error(f"`expected` is {expected!r}. Write match, mismatch or unclear.")
    try:
        verdict = bank.expect(question, enrolled).judge(heard)
    except BadInput as error:
        raise row.error(str(error)) from None
    return Case(row.line, question, enrolled, heard, Content(expected.casefold()), verdict.content)
