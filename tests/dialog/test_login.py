from collections import Counter
from math import nan

import pytest

from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.decision import Purpose
from dialogauth.domain.evidence import (
    MATCH,
    Doubt,
    Evidence,
    Outcome,
    Verdict,
    VoiceEvidence,
    unclear,
)
from dialogauth.domain.questions import Ask, Challenge
from dialogauth.domain.settings import Order
from tests.dialog.scenario import POLICY, SILENCE, asked, play, said, start


def test_a_clear_owner_gives_one_answer_and_one_challenge():
    dialog = play(start(), lambda turn, _: said(MATCH, 9))
    assert dialog.outcome is Outcome.ACCEPT
    assert [type(turn.prompt) for turn in dialog.turns] == [Ask, Challenge]


def test_a_borderline_voice_is_asked_more_and_at_length():
    dialog = play(start(), lambda turn, _: said(MATCH, 2 * turn + 1, challenges=6))
    assert dialog.outcome is Outcome.ACCEPT
    assert len(dialog.turns) == 4
    assert dialog.turns[2].purpose is Purpose.VOICE
    assert dialog.turns[2].prompt.at_length


def test_a_voice_that_stays_unsure_is_rejected_after_six_answers():
    dialog = play(start(), lambda turn, _: said(MATCH, 3))
    assert (dialog.outcome, len(dialog.turns)) == (Outcome.REJECT, 6)


def test_easy_answers_need_more_questions():
    easy = dict.fromkeys("abcde", 0.1)
    dialog = play(start(guessability=easy), lambda turn, _: said(MATCH, 9))
    assert dialog.outcome is Outcome.ACCEPT
    assert len(asked(dialog)) == 3
    assert dialog.turns[-1].purpose is Purpose.KNOWLEDGE


def test_doubt_about_the_digits_draws_another_challenge():
    dialog = play(start(), lambda turn, _: said(MATCH, 9, challenges=1 if turn < 2 else 8))
    assert dialog.outcome is Outcome.ACCEPT
    assert dialog.turns[2].purpose is Purpose.LIVENESS
    assert dialog.turns[2].prompt != dialog.turns[1].prompt


def test_one_slip_is_forgiven_and_two_are_not():
    assert (
        play(start(), lambda turn, _: said(Verdict.of(right=turn != 0), 9)).outcome
        is Outcome.ACCEPT
    )
    assert (
        play(start(), lambda turn, _: said(Verdict.of(right=turn != 1), 9)).outcome
        is Outcome.ACCEPT
    )
    assert (
        play(start(), lambda turn, _: said(Verdict.of(right=turn > 1), 9)).outcome is Outcome.REJECT
    )


def test_an_unclear_answer_is_asked_again_twice_and_a_third_rejects():
    patient = play(start(), lambda turn, _: said(unclear(Doubt.HEDGE) if turn < 2 else MATCH, 9))
    assert patient.outcome is Outcome.ACCEPT
    assert len(set(asked(patient))) == 1
    mute = play(start(), lambda turn, _: SILENCE)
    assert (mute.outcome, len(mute.turns)) == (Outcome.REJECT, 3)


def test_the_voice_of_an_unclear_answer_still_counts():
    assert play(start(), lambda turn, _: said(unclear(Doubt.HEDGE), -9)).turns[1:] == []


def test_a_match_without_a_voice_counts_as_silence():
    dialog = play(start(), lambda turn, _: Evidence(MATCH, None) if turn else said(MATCH, 9))
    assert dialog.outcome is Outcome.REJECT


def test_a_score_that_is_not_a_number_rejects():
    assert play(start(), lambda turn, _: said(MATCH, nan)).outcome is Outcome.REJECT


def test_pinned_questions_come_first_whatever_the_draw():
    for seed in range(10):
        dialog = play(start(seed, pinned=["fruit", "colour"]), lambda turn, _: said(MATCH, 9))
        assert asked(dialog)[:2] == ["fruit", "colour"]


@pytest.mark.parametrize("order", [Order.RANDOM, Order.ADAPTIVE, Order.PATH])
def test_openings_are_even_and_never_what_the_last_login_gave_away(order):
    openings, last = Counter(), ()
    for seed in range(300):
        dialog = play(start(seed, order, last_asked=last), lambda turn, _: said(MATCH, 9))
        assert asked(dialog)[0] not in last
        openings[asked(dialog)[0]] += 1
        last = tuple(asked(dialog))
    assert len(openings) == 5
    assert max(openings.values()) < 0.3 * 300


def test_the_only_question_opens_even_if_it_was_overheard():
    assert start(guessability={"pet": 1e-4}, last_asked=("pet",)).prompt.question.id == "pet"


def test_no_challenge_holds_a_word_that_was_given_lately():
    words = {"en": list("abcdefghijklmno"), "yue": list("甲乙丙丁戊己庚辛壬癸子丑寅卯辰")}
    dialog = start(repertoire=Repertoire(words), words=("a", "b", "c"))
    play(dialog, lambda turn, _: said(MATCH, 9, challenges=0.1 + 9 * (turn == 4)))
    given = [word for turn in dialog.turns[1:] for word in turn.prompt.words("en")]
    assert sorted(given) == words["en"][3:]


def test_fixed_order_follows_the_profile():
    dialog = play(start(order=Order.FIXED), lambda turn, _: said(MATCH, 3, challenges=9))
    assert asked(dialog) == ["colour", "staff", "fruit", "pet", "birthday"]


def test_a_path_takes_each_question_s_follow_up():
    dialog = start(order=Order.PATH, pinned=["colour"])
    assert asked(play(dialog, lambda turn, _: said(MATCH, 9))) == ["colour", "fruit", "pet"]


def test_a_script_that_runs_out_is_undecided():
    class NoDigits(Repertoire):
        def challenge(self, random, given):
            return None

        def can_ask(self, question_id):
            return question_id == "staff" and not (dialog and dialog.turns)

    dialog = None
    dialog = start(repertoire=NoDigits())
    assert play(dialog, lambda turn, _: said(MATCH, 9)).outcome is Outcome.UNDECIDED


def test_a_finished_login_takes_no_more_evidence():
    dialog = play(start(), lambda turn, _: said(MATCH, -9))
    with pytest.raises(RuntimeError):
        dialog.update(said(MATCH, 9))
    assert dialog.outcome is Outcome.REJECT


def test_unseeded_logins_get_different_digits():
    rated = list(start()._questions.values())
    logins = [play(LoginDialog(rated, POLICY), lambda turn, _: said(MATCH, 9)) for _ in range(20)]
    assert len({login.turns[1].prompt.digits for login in logins}) > 15


def test_an_answer_that_is_always_doubted_counts_only_from_a_voice_that_has_passed():
    dialog = start()
    dialog.update(Evidence(unclear(Doubt.NO_ANSWER), VoiceEvidence(1.0), literal_match=True))
    assert dialog.doubt is Doubt.NO_ANSWER
    dialog.update(Evidence(unclear(Doubt.NO_ANSWER), VoiceEvidence(9.0), literal_match=True))
    assert dialog.turns[-1].verdict == MATCH
