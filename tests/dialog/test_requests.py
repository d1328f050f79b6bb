from hypothesis import given
from hypothesis import strategies as st

from dialogauth.dialog.login import MOST_DOUBTS, MOST_REQUESTS
from dialogauth.domain.evidence import MATCH, MISMATCH, Outcome
from dialogauth.domain.questions import Request
from tests.dialog.scenario import GUESSABILITY, play, said, start
from tests.dialog.test_decision_properties import each_turn, evidence, logins

HARMLESS = [request for request in Request if request not in (Request.ANOTHER, Request.STOP)]


@given(logins, each_turn(evidence), each_turn(st.sampled_from([None, *HARMLESS])))
def test_a_request_costs_nothing_and_gains_nothing(login, answers, requests):
    plain, dialog = play(start(**login), lambda turn, _: answers[turn]), start(**login)
    for answer, request in zip(answers, requests, strict=True):
        if dialog.prompt and request:
            dialog.honour(request)
        if dialog.prompt:
            dialog.update(answer)
    assert (dialog.course.attempts, dialog.ending) == (plain.turns, plain.ending)


@given(logins, st.data())
def test_requests_alone_end_in_rejection(login, data):
    dialog = start(**login)
    while dialog.prompt:
        dialog.honour(data.draw(st.sampled_from(Request)))
    assert dialog.outcome is Outcome.REJECT
    assert len(dialog.turns) <= MOST_REQUESTS + MOST_DOUBTS + 1


def test_one_change_is_allowed_and_the_question_passed_over_never_returns():
    dialog = start()
    first = dialog.prompt
    dialog.honour(Request.ANOTHER)
    second = dialog.prompt
    dialog.honour(Request.ANOTHER)
    assert first != second == dialog.prompt
    assert dialog.course.declined
    play(dialog, lambda turn, _: said(MATCH, 3, challenges=9))
    assert first not in [turn.prompt for turn in dialog.course.attempts]


def test_a_change_is_always_to_the_pinned_spare():
    for seed in range(10):
        dialog = start(seed, pinned=("staff",), spare="fruit")
        dialog.honour(Request.ANOTHER)
        assert dialog.prompt.question.id == "fruit"


def test_a_change_is_declined_where_the_rest_could_not_pass():
    dialog = start(guessability={"staff": 1e-4, "colour": 0.3}, pinned=("staff",))
    dialog.honour(Request.ANOTHER)
    assert (dialog.prompt.question.id, dialog.course.declined) == ("staff", True)


def test_a_change_tells_a_stranger_nothing_of_the_last_answer():
    def after(verdict):
        dialog = start(pinned=tuple(GUESSABILITY))
        dialog.update(said(verdict, 1))
        dialog.update(said(MATCH, 1, challenges=9))
        dialog.honour(Request.ANOTHER)
        return dialog.prompt

    assert after(MATCH) == after(MISMATCH)
