import json

import pytest

from dialogauth import Authenticator, Home
from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.domain.evidence import Hindrance, Outcome
from dialogauth.service.admin.backup import back_up, restore
from tests.month import findings, play_month
from tests.stores import enrol, entries_of
from tests.support import run

LEAK = Diagnosis(Cause.VOICE, Sign.LEAKED)


def drawn_voices(kind, person, random):
    mean = {"insider": -7, "stranger": -7, "microphone": 0}.get(kind, 8)
    llr = random.gauss(mean, 2)
    return lambda turns: llr, Hindrance.NEW_MICROPHONE if kind == "microphone" else None


def fail(store, diagnosis, via="api from 203.0.113.7"):
    store.begin_attempt("mei", via).finish(Outcome.REJECT, 2, diagnosis=diagnosis)


def test_a_month_s_planted_troubles_and_attacks_are_found_and_nobody_else(store_clock):
    play_month(home := Home(), store_clock, drawn_voices, seed=0)
    assert findings(Authenticator(home).report()) == (set(), set())


def test_a_diagnosis_shows_only_to_the_key_s_holder_and_moves_with_a_backup(either_home, tmp_path):
    enrol(store := either_home.store)
    for diagnosis in (LEAK, Diagnosis(Cause.ANSWERS), Diagnosis(Cause.CHALLENGE)):
        fail(store, diagnosis)
    stored = [entry.detail for entry in entries_of(store, events=("rejected",))]
    assert len({len(detail) for detail in stored}) == 1
    assert not any("leaked" in detail or "voice" in detail for detail in stored)
    back_up(either_home, tmp_path / "backup")
    restore(Home(tmp_path / "new"), tmp_path / "backup", store.vault.key_file, replace=False)
    shown = run("audit", "--event", "rejected", "--json", "--home", tmp_path / "new")
    wanted = {"detail": "answers: 2", "via": "api", "source": "203.0.113.7"}
    assert (wanted | {"cause": "voice", "sign": "leaked"}).items() <= json.loads(shown.stdout)[
        0
    ].items()


def test_the_exit_status_tells_cron_what_was_found_until_it_is_cured():
    enrol(store := Home().store)
    assert run("report").returncode == 0
    for _ in range(3):
        fail(store, Diagnosis(Cause.VOICE, Sign.NEW_MICROPHONE))
    result = run("report")
    assert (result.returncode, "dialogauth enrol mei --add" in result.stdout) == (1, True)
    fail(store, LEAK)
    result = run("report", "--json")
    assert (result.returncode, json.loads(result.stdout)["alerts"][0]["users"]) == (3, ["mei"])
    (edit := Authenticator().edit("mei")).set_answer("staff-id", "40718")
    edit.save()
    assert run("report").returncode == 0


@pytest.mark.parametrize("by_code", [False, True])
def test_the_owner_hears_of_failures_and_leaks_since_their_last_login(store_clock, by_code):
    codes = enrol(store := Home().store)

    def get_in():
        store_clock.now += 60
        if by_code:
            return store.redeem("mei", codes.pop(), "test")
        return store.begin_attempt("mei", "test").finish(Outcome.ACCEPT, 2)

    assert get_in().last_login is None
    first, store_clock.now = store_clock.now, store_clock.now + 60
    fail(store, LEAK)
    store.redeem("mei", "wrong", "test")
    Authenticator().unlock("mei")
    news = get_in()
    assert (news.last_login.timestamp(), news.failures, news.leaked) == (first, 2, True)
    news = get_in()
    assert (news.failures, news.leaked) == (0, False)
