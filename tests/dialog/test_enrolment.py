from datetime import UTC, datetime

import msgspec

from dialogauth.dialog.enrolment import EnrolmentDialog, Gathered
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


def test_each_answer_is_said_short_and_long_in_each_language():
    steps = walk(begin("en", "yue"))
    assert steps[1:5] == [
        Say(Ask(QUESTIONS["a"], at_length), language)
        for language in ("en", "yue")
        for at_length in (False, True)
    ]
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
    walk(easy, guessability=0.27)
    assert (len(hard.gathered.secrets), len(easy.gathered.secrets)) == (4, 5)


def test_a_question_can_be_skipped_picked_or_given_up_after_typing():
    dialog = begin("en")
    dialog.skip()
    assert dialog.step.question.id == "b"
    dialog.pick("g")
    advance(dialog)
    advance(dialog)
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
