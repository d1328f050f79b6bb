"""Learning wordings, mending a profile, and keeping other voices out of it."""

import pytest

from dialogauth import (
    Ask,
    AskConsent,
    Authenticator,
    BadInput,
    ChooseLanguages,
    Finished,
    Home,
    OtherVoice,
    Say,
    TypeAnswer,
    Unavailable,
    edit_from_script,
    enrol_from_script,
)
from dialogauth.domain.evidence import MATCH, MISMATCH, Outcome
from dialogauth.service.enrolment.enrolling import Failure
from tests import talker
from tests.people import challenges, enrolment_script, spoken_by, write_script
from tests.stores import account_of, enrol, entries_of
from tests.support import assert_one_line_error, run


@pytest.fixture
def auth():
    """With mei, whose voiceprint is made up."""
    auth = Authenticator(Home())
    enrol(auth.home.store)
    return auth


def verdict(auth, question, heard):
    secret = auth.home.store.profile("mei").secrets[question]
    return auth.home.bank.read(question, secret).judge(heard)


def test_a_script_sets_the_answers_that_it_names_and_leaves_the_rest(auth, tmp_path):
    before = auth.home.store.profile("mei")
    changes = [
        {"question": "favourite-colour", "value": "green"},
        {"question": "first-school", "value": "St. Paul's College", "wordings": "Co-ed"},
        {"question": "birthday", "drop": True},
    ]
    assert run("edit", "mei", "--script", write_script(tmp_path, answer=changes)).returncode == 0
    after = auth.home.store.profile("mei")
    assert list(after.secrets) == ["favourite-colour", "staff-id", "first-school"]
    assert (after.voiceprint, after.secrets["staff-id"]) == (
        before.voiceprint,
        before.secrets["staff-id"],
    )
    assert verdict(auth, "favourite-colour", "Purple.") == MISMATCH
    assert verdict(auth, "first-school", "I went to Co-ed.") == MATCH
    (entry,) = entries_of(auth.home.store, events=("edited",))
    assert entry.detail == "gmm, answers set: 2, dropped: 1"


def test_a_wording_can_be_added_and_dropped_and_the_easiest_sets_the_worth(auth):
    edit = auth.edit("mei")
    edit.add_wording("favourite-colour", "blue")
    edit.save()
    blue = auth.home.bank.expect("favourite-colour", "blue").guessability
    assert auth.home.store.profile("mei").secrets["favourite-colour"].guessability == blue
    assert verdict(auth, "favourite-colour", "藍色") == MATCH
    edit = auth.edit("mei")
    edit.drop_wording("favourite-colour", "藍色")
    edit.save()
    assert verdict(auth, "favourite-colour", "Blue.") == MISMATCH


def test_only_the_pins_of_changed_answers_go_and_a_login_under_way_cannot_pass(auth):
    attempt = auth.home.store.begin_attempt("mei", "test")
    attempt.pin("staff-id"), attempt.pin("birthday")
    edit = auth.edit("mei")
    edit.set_answer("staff-id", "40718")
    edit.save()
    assert account_of(auth.home.store).pinned == ("birthday",)
    with pytest.raises(Unavailable, match="answers were changed"):
        attempt.finish(Outcome.ACCEPT, 2)


def test_an_edit_that_leaves_too_little_or_names_nothing_changes_nothing(auth, tmp_path):
    before = auth.home.store.profile("mei")
    drops = [{"question": id, "drop": True} for id in ("staff-id", "birthday")]
    with pytest.raises(BadInput, match="too easy to guess"):
        edit_from_script(auth, "mei", write_script(tmp_path, answer=drops))
    script = write_script(tmp_path, answer=[{"question": "pet-name", "wordings": ["Rex"]}])
    assert_one_line_error(run("edit", "mei", "--script", script), "no answer to 'pet-name'")
    assert_one_line_error(run("edit", "ada", "--script", script), "not enrolled")
    assert auth.home.store.profile("mei") == before


def test_plain_editing_shows_questions_in_words_and_no_answer(auth):
    result = run("edit", "mei", "--plain", input="1\n3\n5\n")
    assert result.returncode == 0, result.stderr
    assert "What is your favourite colour?" in result.stderr
    assert "purple" not in result.stderr
    assert "favourite-colour" not in auth.home.store.profile("mei").secrets


def test_adding_takes_speech_only_and_refuses_another_voice_unless_forced(neural_models, tmp_path):
    auth = Authenticator(Home(models=neural_models))
    enrol_from_script(auth, "mei", enrolment_script(tmp_path, "fsja"))
    before, answer = auth.home.store.profile("mei"), [{"question": "staff-id", "value": "40718"}]
    own, other = (
        write_script(tmp_path, answer=answer, challenge=challenges(spoken_by(person)[:8]))
        for person in ("fsja", "fsth")
    )
    with pytest.raises(OtherVoice):
        enrol_from_script(auth, "mei", other, add=True)
    assert auth.home.store.profile("mei") == before
    enrol_from_script(auth, "mei", own, add=True)
    enrol_from_script(auth, "mei", other, add=True, force=True)
    assert auth.home.store.profile("mei").secrets == before.secrets
    details = [entry.detail for entry in entries_of(auth.home.store, events=("extended",))]
    assert details == ["gmm+neural", "gmm+neural, voice not checked"]


def first_take(typed):
    enrolment = Authenticator().enrol("sam")
    enrolment.consent()
    enrolment.choose_languages(["en"])
    enrolment.pick("first-school")
    enrolment.type_answer(typed)
    return enrolment


@pytest.mark.parametrize("confirmed", [True, False])
def test_another_wording_is_learned_once_confirmed_or_heard_twice(confirmed):
    enrolment = first_take("Ching Chung Hau Po Woon Primary School")
    said = talker.utterance("My first school was called Maple Hill.")
    enrolment.keep(enrolment.review(said), confirmed=confirmed)
    assert isinstance(enrolment.step, Say)
    enrolment.keep(enrolment.review(said))
    assert isinstance(enrolment.step, TypeAnswer)
    assert enrolment.kept[-1].secret.wordings == ("Maple Hill",)


def test_a_failed_practice_has_that_answer_said_again_before_anything_is_stored():
    enrolment = Authenticator().enrol("sam")
    while (step := enrolment.step) != Finished():
        match step:
            case AskConsent():
                enrolment.consent()
            case ChooseLanguages():
                enrolment.choose_languages(["en"])
            case TypeAnswer(question):
                enrolment.type_answer(talker.ANSWERS[question.id][0])
            case Say(prompt):
                said = talker.utterance(talker.reply_to(prompt.wording("en")))
                enrolment.keep(enrolment.review(said))
    enrolment.cure(Failure(["pet-name"]))
    assert enrolment.step == Say(Ask(Home().bank.question("pet-name"), at_length=True), "en")
    with pytest.raises(BadInput, match="steps left"):
        enrolment.finish()
