from dataclasses import replace
from datetime import UTC, datetime

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.dialog.enrolment import MOST_TRIES, EnrolmentDialog, Gathered
from dialogauth.domain.enrolment import (
    AskConsent,
    ChooseLanguages,
    Finished,
    Reading,
    Say,
    TypeAnswer,
)
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import Ask, Challenge
from tests.dialog.scenario import POLICY, question

QUESTIONS = {id: question(id) for id in "abcdefgh"}
READINGS = {"en": ["One.", "Two."], "yue": ["一。", "二。"]}


def resume(gathered):
    return EnrolmentDialog(QUESTIONS, READINGS, POLICY, gathered)


def begin(*languages, adding=False):
    return resume(Gathered(adding, datetime.now(UTC), languages))


def advance(dialog, guessability=0.01, seconds=2):
    if isinstance(dialog.step, TypeAnswer):
        dialog.answer(Secret("answer", guessability))
    else:
        dialog.keep(seconds)


def walk(dialog, **person):
    steps = []
    while dialog.step != Finished():
        steps.append(dialog.step)
        advance(dialog, **person)
    return steps


def test_consent_comes_before_anything_else():
    dialog = resume(Gathered())
    assert dialog.step == AskConsent()
    dialog.gathered.consented_at = datetime.now(UTC)
    assert dialog.step == ChooseLanguages()


def test_each_answer_is_said_once_in_each_language():
    steps = walk(begin("en", "yue"))
    assert steps[1:3] == [Say(Ask(QUESTIONS["a"], True), language) for language in ("en", "yue")]
    assert isinstance(steps[3], TypeAnswer)
    prompts = [step.prompt for step in steps if isinstance(step, Say) and step.language == "yue"]
    digits = "".join(prompt.digits for prompt in prompts if isinstance(prompt, Challenge))
    assert set(digits) == set("0123456789")
    assert Reading("一。") in prompts


def test_reading_goes_on_until_there_is_enough_speech():
    dialog = begin("en")
    walk(dialog, seconds=1)
    assert dialog.seconds == dialog.wanted_seconds


def test_easy_answers_draw_more_questions():
    hard, easy = begin("en"), begin("en")
    walk(hard)
    walk(easy, guessability=0.4)
    assert (len(hard.gathered.secrets), len(easy.gathered.secrets)) == (6, 8)


def test_a_question_can_be_skipped_picked_or_given_up_after_typing():
    dialog = begin("en")
    dialog.skip()
    assert dialog.step.question.id == "b"
    dialog.pick("g")
    advance(dialog)
    dialog.keep(2, recognised=False)
    dialog.skip()
    assert dialog.step.question.id == "c"
    assert (dialog.gathered.secrets, dialog.seconds) == ({}, 2)


def test_an_enrolment_resumes_at_any_step():
    dialog = begin("en", "yue")
    while dialog.step != Finished():
        saved = msgspec.json.encode(dialog.gathered)
        assert resume(msgspec.json.decode(saved, type=Gathered)).step == dialog.step
        advance(dialog)


def test_adding_a_day_asks_only_for_speech():
    prompts = {type(step.prompt) for step in walk(begin("en", adding=True))}
    assert prompts == {Challenge, Reading}


def test_questions_that_colleagues_know_are_offered_last():
    questions = QUESTIONS | {"a": replace(QUESTIONS["a"], colleagues_know=True)}
    gathered = Gathered(False, datetime.now(UTC), ("en",))
    step = EnrolmentDialog(questions, READINGS, POLICY, gathered).step
    assert [each.id for each in (step.question, *step.others)] == list("bcdefgha")


def test_an_answer_that_is_never_recognised_gives_way_to_another_question():
    dialog = begin("en")
    advance(dialog)
    for _ in range(MOST_TRIES):
        assert dialog.step.prompt.question.id == "a"
        dialog.keep(2, recognised=False)
    assert (dialog.step.question.id, dialog.gathered.secrets) == ("b", {})


@given(st.lists(st.booleans(), max_size=14))
def test_it_ends_only_once_every_answer_was_recognised_in_every_language(recognitions):
    dialog = begin("en", "yue")
    while dialog.step != Finished():
        if isinstance(dialog.step, TypeAnswer):
            advance(dialog)
        else:
            dialog.keep(2, recognised=recognitions.pop() if recognitions else True)
    heard = {(said.question, said.language) for said in dialog.gathered.said if said.recognised}
    assert {(id, language) for id in dialog.gathered.secrets for language in READINGS} <= heard
