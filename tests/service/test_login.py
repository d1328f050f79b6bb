"""What a login accepts as evidence, and what a fault of the set-up costs."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier
from unittest.mock import patch

import pytest

from dialogauth import (
    Ask,
    Authenticator,
    BadInput,
    Challenge,
    Home,
    Outcome,
    Unavailable,
    UnknownUser,
    Utterance,
    enrol_from_script,
    replay,
)
from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.evidence import MISMATCH
from dialogauth.service.admin.users import describe
from dialogauth.service.login import LOGIN_LIFE, PROMPT_LIFE
from dialogauth.store.audit import Selection, read_pages
from dialogauth.store.logins.attempts import Attempt
from tests.sample_person import DIGITS, recording
from tests.stores import update
from tests.support import SAMPLES

SILENCE = Utterance.from_samples([0.0] * 16_000, 16_000)


@pytest.fixture(scope="module")
def enrolled(models, tmp_path_factory):
    home = Home(str(tmp_path_factory.mktemp("enrolled") / "home"), str(models))
    home.change_settings(engine="gmm")
    authenticator = Authenticator(home)
    for user in ("sam", "twin"):
        enrol_from_script(authenticator, user, SAMPLES.parent / "enrol.toml")
    return authenticator


@pytest.fixture
def auth(enrolled, home_folder):
    """Works on a copy of the store, with the recogniser that is already loaded."""
    shutil.copytree(enrolled.home.folder, home_folder)
    authenticator = Authenticator()
    authenticator.checker = enrolled.checker
    return authenticator


@pytest.fixture(autouse=True)
def known_challenge(monkeypatch):
    monkeypatch.setattr(Repertoire, "challenge", lambda *_: Challenge(DIGITS))


def right_answer(prompt):
    return recording(prompt.question.id if isinstance(prompt, Ask) else prompt.digits)


def finish(login):
    while login.prompt:
        login.answer(right_answer(login.prompt))
    return login


def failures(auth):
    return describe(auth.home, "sam").failures


def use_bank(auth, *questions):
    """Replace shipped questions, each given as its id, kind and guessability."""
    auth.home.folder.joinpath("bank.toml").write_text(
        "".join(
            f'[[question]]\nid = "{id}"\nkind = "{kind}"\nguessability = {share}\n'
            'ask.en = "Which?"\nask.yue = "邊個？"\n'
            for id, kind, share in questions
        )
    )
    auth.home.change_settings(banks=["bank.toml"])
    auth.home = Home()


@pytest.mark.parametrize("user", ["sam", "twin"])
def test_a_hearing_from_another_login_is_refused(auth, user):
    other, login = auth.login(user), auth.login("sam")
    for each in (other, login):
        each.answer(right_answer(each.prompt))
    with pytest.raises(BadInput, match="another prompt"):
        login.submit(other.hear(right_answer(other.prompt)))
    assert finish(login).accepted


def test_a_hearing_counts_once_among_threads(auth):
    login, start = auth.login("sam"), Barrier(8)
    hearing = login.hear(right_answer(login.prompt))

    def submit():
        start.wait()
        login.submit(hearing)

    with ThreadPoolExecutor(8) as pool:
        errors = [future.exception() for future in [pool.submit(submit) for _ in range(8)]]
    assert sorted(map(type, errors), key=str) == [type(None), *[BadInput] * 7]
    assert not login.accepted
    assert not isinstance(login.prompt, Ask)


def test_an_error_while_an_answer_is_counted_ends_the_login(auth):
    login = auth.login("sam")
    with patch.object(Attempt, "finish", side_effect=OSError), pytest.raises(OSError):
        finish(login)
    assert (login.prompt, login.accepted) == (None, False)


@pytest.mark.parametrize("clock", ["time", "monotonic"], ids=["suspended", "clock set back"])
def test_a_right_answer_after_the_prompts_deadline_rejects(auth, clock):
    login = auth.login("sam")
    login.answer(right_answer(login.prompt))
    hearing, later = login.hear(right_answer(login.prompt)), getattr(time, clock)() + PROMPT_LIFE
    with patch.object(time, clock, lambda: later + 1):
        login.submit(hearing)
    assert (login.outcome, login.expired, login.prompt) == (Outcome.REJECT, True, None)
    assert failures(auth) == 1


def test_answers_in_time_do_not_keep_a_login_alive(auth):
    login, start = auth.login("sam"), time.time()
    with patch("dialogauth.service.login.PROMPT_LIFE", LOGIN_LIFE):
        login.answer(SILENCE)
        for share, expired in ((0.6, False), (1.2, True)):
            with patch.object(time, "time", return_value=start + share * LOGIN_LIFE):
                login.answer(right_answer(login.prompt))
            assert login.expired is expired


def test_a_corrected_share_applies_to_people_already_enrolled(auth):
    use_bank(
        auth, ("staff-id", "digits", 0.5), ("birthday", "date", 0.5), ("pet-name", "text", 0.5)
    )
    with pytest.raises(Unavailable, match="too easy to guess"):
        auth.login("sam")
    assert failures(auth) == 0


def test_a_question_whose_kind_changed_is_no_longer_asked(auth):
    use_bank(auth, ("pet-name", "date", 0.004))
    auth.home.change_settings(order="fixed")
    login = auth.login("sam")
    assert login.prompt.question.id == "staff-id"
    assert finish(login).accepted


def test_a_missing_speaker_model_costs_no_attempt(auth):
    store = auth.home.store
    with store.vault.writing() as tables:
        account = tables.account("sam")
        neural = replace(tables.profile("sam", account), engine="gmm+neural")
        tables.put_profile("sam", account, neural)
    with pytest.raises(Unavailable, match="speaker model"):
        auth.login("sam")
    assert failures(auth) == 0


def test_a_fault_found_behind_the_first_question_gives_back_only_its_own_attempt(auth):
    auth.login("sam")
    auth.home.calibration_file.write_text("damaged")
    logins = [auth.login("sam") for _ in range(2)]
    for login in logins * 2:
        with pytest.raises(Unavailable, match="damaged"):
            login.answer(SILENCE)
    assert failures(auth) == 1
    auth.home.calibration_file.unlink()
    with pytest.raises(Unavailable):
        logins[0].answer(SILENCE)


def test_an_unknown_name_is_audited_without_the_name(auth):
    with pytest.raises(UnknownUser):
        auth.login("hunter2")
    ((entry,),) = read_pages(auth.home.store.vault, Selection(events=("refused",)))
    assert (entry.user, entry.via, entry.detail) == ("", "api", "unknown user")


def test_a_profile_that_needs_its_year_to_be_hard_enough_still_logs_in(auth, tmp_path):
    readings = sorted(map(str, SAMPLES.glob("reading-*")))
    script = tmp_path / "enrol.toml"
    script.write_text(
        f'[[answer]]\nquestion = "birthday"\nvalue = "23 July 1991"\n[[speech]]\naudio = {readings}'
    )
    enrol_from_script(auth, "terse", script)
    login = auth.login("terse")
    assert login.hear(right_answer(login.prompt)).verdict == MISMATCH


def test_a_replay_takes_its_path_as_a_string(auth):
    assert replay(auth, str(SAMPLES.parent / "owner.toml"), seed=0).outcome is Outcome.ACCEPT


@pytest.fixture
def outdated(auth):
    """Sam's voiceprint, and the office's calibration, are those of the first release's models."""
    for file in (Path(__file__).parents[1] / "voice" / "release-0.1.0").iterdir():
        shutil.copy(file, auth.home.folder)
    store = auth.home.store
    update(store, replace(store.profile("sam"), fingerprint="87c517e90e0f87e6", voiceprint=b"old"))
    return auth


def test_after_an_upgrade_the_first_login_remakes_the_voiceprint(outdated):
    assert finish(outdated.login("sam")).accepted
    assert outdated.home.store.profile("sam").fingerprint == outdated.engine("gmm").fingerprint


def test_after_an_upgrade_a_replay_works_and_stores_nothing(outdated):
    assert replay(outdated, SAMPLES.parent / "owner.toml", 0).as_expected
    assert outdated.home.store.profile("sam").voiceprint == b"old"
