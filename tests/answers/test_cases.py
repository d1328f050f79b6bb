import csv
from pathlib import Path

import pytest

from dialogauth.domain.evidence import content_of

CASES = Path(__file__).parent / "cases"


def misjudged(bank, path):
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        row["result"] = content_of(
            bank.expect(row["question"], row["enrolled"]).judge(row["heard"])
        )
    return [row for row in rows if row["result"] != row["expected"]], len(rows)


def test_every_reference_case_gets_its_verdict(bank):
    assert misjudged(bank, CASES / "reference.tsv") == ([], 213)


@pytest.mark.parametrize("path", sorted(CASES.glob("round-*.tsv")), ids=lambda path: path.stem)
def test_a_round_has_no_false_match_and_few_other_errors(bank, path):
    wrong, cases = misjudged(bank, path)
    assert [row for row in wrong if row["result"] == "match"] == []
    assert len(wrong) <= 0.015 * cases, wrong
