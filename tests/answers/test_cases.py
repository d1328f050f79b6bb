import csv
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


def read(name):
    with (CASES / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def result(bank, row):
    return bank.expect(row["question"], row["enrolled"]).judge(row["heard"]).content


@pytest.mark.parametrize("name", ["reference.tsv", "further.tsv"])
def test_every_case_gets_its_verdict(bank, name):
    rows = read(name)
    assert len(rows) > 200
    assert [row for row in rows if result(bank, row) != row["expected"]] == []


@pytest.mark.xfail(strict=True, reason="a known failure; once it passes, move it to further.tsv")
@pytest.mark.parametrize("row", read("known-failures.tsv"), ids=lambda row: row["heard"])
def test_a_hard_case_gets_its_verdict(bank, row):
    assert result(bank, row) == row["expected"]


def test_no_known_failure_is_a_false_match(bank):
    assert [row for row in read("known-failures.tsv") if result(bank, row) == "match"] == []
