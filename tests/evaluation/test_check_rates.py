from types import SimpleNamespace

import pytest

from dialogauth.domain.evidence import Content
from dialogauth.evaluation.answers.report import Result
from dialogauth.evaluation.answers.trials import AnswerTrial, Truth
from dialogauth.evaluation.training.check_rates import check_rates


def results(kind, truth, content, count):
    spoken = SimpleNamespace(kind=kind, clip=SimpleNamespace(speaker="mei"))
    return [Result(AnswerTrial(spoken, None, truth), content, "")] * count


def test_no_rate_is_zero_and_a_kind_without_trials_gets_the_overall_rate():
    rates = check_rates(
        results("text", Truth.RIGHT, Content.MATCH, 89)
        + results("text", Truth.RIGHT, Content.MISMATCH, 9)
        + results("date", Truth.RIGHT, Content.MATCH, 100)
        + results("text", Truth.UNRELATED, Content.MISMATCH, 998)
    )
    assert rates["choice"].missed == pytest.approx(10 / 200)
    assert 0 < rates["date"].missed < rates["choice"].missed < rates["text"].missed
    assert rates["text"].false_match == pytest.approx(1 / 2000, rel=0.01)
