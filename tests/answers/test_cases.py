import csv
from collections import Counter
from pathlib import Path

import pytest

from dialogauth.answers.parsing.phonetics import sounds
from dialogauth.answers.parsing.requests import request_in
from dialogauth.answers.parsing.words import split_words
from dialogauth.domain.questions import LANGUAGES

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


def test_fresh_right_answers_are_seldom_refused_and_no_other_matches(bank):
    results = Counter((row["expected"], result(bank, row)) for row in read("held-out.tsv"))
    right = sum(count for (expected, _), count in results.items() if expected == "match")
    assert results["mismatch", "match"] == results["unclear", "match"] == 0
    assert results["match", "mismatch"] <= 0.015 * right
    assert results["match", "unclear"] <= 0.04 * right


def test_requests_are_told_from_each_other_and_from_answers():
    rows = read("requests.tsv")
    assert [row for row in rows if (request_in(row["heard"]) or "none") != row["request"]] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_there_are_a_thousand_challenge_words_and_none_is_a_request(bank, language):
    words = bank.challenge_words[language]
    assert len({sounds(split_words(word)) for word in words}) == len(words) >= 1000
    assert not any(map(request_in, words))
