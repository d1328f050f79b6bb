"""Enrolments and rebuilds that overlap with each other, or with an administrator."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from dialogauth.cli.main import dialogauth
from dialogauth.domain.enrolment import AskConsent, ChooseLanguages, Finished, TypeAnswer
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.evidence import MATCH
from dialogauth.domain.profile import Recording, Secret
from dialogauth.service import profiles
from dialogauth.service.admin import users as administration
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.enrolment import enrolling, sitting
from dialogauth.service.enrolment.enrolling import Enrolment
from dialogauth.service.enrolment.takes import Take
from dialogauth.service.profiles import Contents, ProfileWriter
from dialogauth.service.scripts.enrol import enrol_from_script
from tests.stores import ANSWERS, make_profile

SPEECH = SimpleNamespace(seconds=10.0)


class Desk:
    """A real store and bank. A recording is its speaker's name, and a voiceprint their count."""

    def __init__(self, home):
        self.home, self.meanwhile = home, []

    def engine(self, name="gmm"):
        return SimpleNamespace(
            name=name, fingerprint=name, enrol=self._voiceprint, tells_apart=lambda *_: False
        )

    def checker(self, *, fetch):
        return SimpleNamespace(hear=lambda *_: SimpleNamespace(verdict=MATCH, text=""))

    def _voiceprint(self, speeches):
        if self.meanwhile:
            self.meanwhile.pop()()
        return SimpleNamespace(to_bytes=lambda: bytes([len(speeches)]))

    def writer(self, *, add=False, replace=False):
        return ProfileWriter(self, "mei", add=add, replace=replace)

    def start(self, **mode):
        return Enrolment(self.writer(**mode), self.engine())

    def write(self, writer, speaker, answers=(), languages=()):
        secrets = {id: self.home.bank.secret(id, text) for id, text in dict(answers).items()}
        takes, consent = [Recording(speaker)] * 2, ("script", datetime.now(UTC))
        return writer.write(
            self.engine(), Contents(secrets, languages, takes, [SPEECH] * 2, consent)
        )

    def edit(self, languages=()):
        green = {"favourite-colour": self.home.bank.secret("favourite-colour", "green")}
        self.writer(add=True).edit(green, languages, [Recording(b"quick")] * 2, [SPEECH] * 2)

    def speakers(self):
        return [recording.flac for recording in self.home.store.recordings("mei")]

    def profile(self):
        return self.home.store.profile("mei")


@pytest.fixture
def desk(either_home, monkeypatch):
    desk = Desk(either_home)
    monkeypatch.setattr(sitting, "look_over", lambda speaker: Take(speaker, SPEECH, ()))
    monkeypatch.setattr(sitting, "to_flac", bytes)
    for module in (enrolling, profiles):
        monkeypatch.setattr(module, "speech_in", lambda takes: [SPEECH] * len(takes))
    monkeypatch.setattr(profiles, "open_engine", lambda _: desk.engine("gmm+neural"))
    return desk


@pytest.fixture
def enrolled(desk):
    desk.write(desk.writer(), b"first", ANSWERS, ["en"])
    return desk


def speak(running, speaker, takes=100):
    """Go on until so many more recordings are kept, or to the end."""
    answers = ANSWERS | {"pet-name": "Biscuit", "old-phone": "9361", "lucky-number": "37"}
    while takes and (step := running.step) != Finished():
        match step:
            case AskConsent():
                running.consent()
            case ChooseLanguages():
                running.choose_languages(["en"])
            case TypeAnswer(question) if question.id in answers:
                running.type_answer(answers[question.id])
            case TypeAnswer(others=others):
                running.pick(next(other.id for other in others if other.id in answers))
            case _:
                running.keep(running.review(speaker))
                takes -= 1
    return running


def test_two_additions_at_once_both_survive(enrolled):
    one, other = enrolled.start(add=True), enrolled.start(add=True)
    speak(one, b"one"), speak(other, b"other")
    assert {take.flac for take in enrolled.home.store.draft("mei")[1]} == {b"one"}
    enrolled.meanwhile.append(other.finish)
    one.finish()
    assert enrolled.speakers() == [b"first"] * 2 + [b"other"] * 4 + [b"one"] * 4
    assert (enrolled.profile().voiceprint, enrolled.profile().speech_seconds) == (bytes([10]), 100)


def test_an_addition_writes_back_nothing_stale(enrolled):
    slow = enrolled.writer(add=True)
    enrolled.edit(["yue"])
    profiles.rebuild(enrolled.home, "mei")
    enrolled.write(slow, b"slow", ANSWERS, ["en"])
    profile = enrolled.profile()
    assert profile.secrets["favourite-colour"].text == "green"
    assert (profile.languages, profile.engine) == (("en", "yue"), "gmm+neural")


def test_a_rebuild_writes_back_nothing_stale(enrolled):
    enrolled.meanwhile.append(enrolled.edit)
    profiles.rebuild(enrolled.home, "mei")
    assert enrolled.profile().secrets["favourite-colour"].text == "green"
    assert enrolled.profile().voiceprint == bytes([4])


def test_finishing_twice_stores_nothing_twice(desk):
    for mode in ({}, {"add": True}, {"replace": True}):
        running = speak(desk.start(**mode), b"mei")
        running.finish()
        stored = desk.speakers(), administration.describe(desk.home, "mei")
        for again in (running.finish, running.start_again):
            with pytest.raises(BadInput, match="already stored"):
                again()
        assert (desk.speakers(), administration.describe(desk.home, "mei")) == stored


@pytest.mark.parametrize("resumed", [False, True])
def test_two_enrolments_of_one_name_never_mix(desk, resumed):
    if resumed:
        speak(desk.start(), b"winner", 1)
    winner, loser = desk.start(), desk.start()
    speak(winner, b"winner", 1)
    with pytest.raises(Unavailable, match=r"[Aa]nother"):
        speak(loser, b"loser", 1)
    loser.start_again()
    speak(winner, b"winner").finish()
    assert set(desk.speakers()) == {b"winner"}


def test_a_finished_draft_is_stored_by_only_one_of_those_who_resumed_it(enrolled):
    one, other = speak(enrolled.start(add=True), b"mei"), enrolled.start(add=True)
    one.finish()
    with pytest.raises(Unavailable, match="finished elsewhere"):
        other.finish()
    assert enrolled.speakers().count(b"mei") == 4


def test_an_addition_leaves_the_draft_of_a_replacement_alone(enrolled):
    replacing = speak(enrolled.start(replace=True), b"new", 1)
    speak(enrolled.start(add=True), b"added").finish()
    enrolled.write(enrolled.writer(add=True), b"scripted")
    speak(replacing, b"new").finish()
    assert set(enrolled.speakers()) == {b"new"}


@pytest.mark.parametrize("takes", [0, 1, 100])
@pytest.mark.parametrize("mode", ["add", "replace"])
@pytest.mark.parametrize("fate", ["deleted", "afresh"])
def test_nothing_is_stored_once_the_profile_has_gone(enrolled, mode, takes, fate):
    running, store = speak(enrolled.start(**{mode: True}), b"late", takes), enrolled.home.store
    if fate == "deleted":
        administration.delete(enrolled.home, "mei")
    else:
        enrolled.write(enrolled.writer(replace=True), b"new", ANSWERS, ["en"])
    with pytest.raises(Unavailable, match=fate):
        speak(running, b"late").finish()
    assert store.draft("mei") is None
    assert not store.exists("mei") if fate == "deleted" else enrolled.speakers() == [b"new"] * 2


def test_a_first_enrolment_stops_once_it_is_deleted(desk):
    running = speak(desk.start(), b"mei", 1)
    administration.delete(desk.home, "mei")
    for go_on in (lambda: speak(running, b"mei"), running.start_again):
        with pytest.raises(Unavailable, match="erased"):
            go_on()
    assert administration.list_users(desk.home) == []


def test_a_take_is_kept_once_and_only_where_it_was_reviewed(enrolled):
    running, other = enrolled.start(add=True), enrolled.start(add=True)
    kept, earlier = running.review(b"kept"), running.review(b"earlier")
    running.keep(kept)
    for take in (kept, earlier, other.review(b"other")):
        with pytest.raises(BadInput, match="not reviewed for this step"):
            running.keep(take)
    assert running.takes[0] == 1


@pytest.mark.parametrize(
    ("answers", "error", "notice"),
    [
        ({"favourite-colour": "blue"}, Unavailable, "cannot log in"),
        ({"birthday": "Biscuit", "favourite-colour": "blue"}, Unavailable, "cannot log in"),
        (ANSWERS | {"special-date": "Biscuit"}, type(None), "no longer asked 'special-date'"),
    ],
)
def test_a_rebuild_keeps_every_answer_and_says_which_fall_short(desk, answers, error, notice):
    secrets = {id: Secret(text, 1e-9) for id, text in answers.items()}
    desk.home.store.add(replace(make_profile(), secrets=secrets), [Recording(b"mei")] * 3)
    result = CliRunner().invoke(dialogauth, ["users", "rebuild", "mei"])
    assert isinstance(result.exception, error)
    assert notice in result.output
    assert "dialogauth edit mei" in result.output
    assert {id: secret.text for id, secret in desk.profile().secrets.items()} == answers
    assert desk.profile().voiceprint == bytes([3])


@pytest.mark.parametrize("spell", [str, PurePath])
def test_a_script_may_be_named_by_any_kind_of_path(tmp_path, spell):
    (tmp_path / "enrol.toml").write_text('[[answer]]\nquestion = "birthday"\n')
    with pytest.raises(BadInput, match="birthday has no value"):
        enrol_from_script(Authenticator(), "mei", spell(tmp_path / "enrol.toml"))
