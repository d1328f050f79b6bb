"""A login that spans processes, on both databases, with the real models."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from dialogauth import Authenticator, Home, Locked, Request, StaleToken, Unavailable
from dialogauth.service.admin.backup import back_up, restore
from dialogauth.service.login import PROMPT_LIFE
from tests.service.test_login import enrolled, known_challenge, right_answer  # noqa: F401
from tests.stores import account_of, entries_of, sql


@pytest.fixture
def worker(enrolled, either_home, tmp_path):  # noqa: F811
    """Makes an `Authenticator` that shares only the store, and the loaded models, with the rest."""
    either_home.change_settings(order="fixed")
    back_up(enrolled.home, tmp_path / "backup")
    restore(either_home, tmp_path / "backup", enrolled.home.store.vault.key_file, replace=False)

    def make():
        made = Authenticator(Home())
        made.checker, made.engine = enrolled.checker, enrolled.engine
        return made

    return make


def turn(auth, token):
    login = auth.resume(token)
    login.answer(right_answer(login.prompt))
    return login


def test_each_turn_elsewhere_scores_as_in_one_process_and_is_accepted_once(worker):
    start = worker().login("sam", source="203.0.113.7")
    alone, login, tokens = worker().login("sam"), start, []
    while login.prompt:
        tokens.append(login.token)
        login = turn(worker(), login.token)
        alone.answer(right_answer(alone.prompt))
    assert (login.accepted, login.user, login.turns) == (True, "sam", alone.turns)
    for token in (*tokens, login.token, "made up", None):
        with pytest.raises(StaleToken):
            worker().resume(token)
    with pytest.raises(StaleToken):
        start.answer(right_answer(start.prompt))
    store = worker().home.store
    assert sql(store, "SELECT * FROM logins") == []
    assert entries_of(store, events=("accepted",))[-2].via == "api from 203.0.113.7"


@pytest.mark.parametrize("last", [False, True])
def test_of_workers_that_race_one_takes_the_turn(worker, last):
    token = worker().login("sam").token
    for _ in range(2 * last):  # A common name for a pet is not enough, so it takes three answers.
        token = turn(worker(), token).token
    logins, ready = [worker().resume(token) for _ in range(4)], Barrier(4)
    hearings = [login.hear(right_answer(login.prompt)) for login in logins]

    def submit(login, hearing):
        ready.wait()
        login.submit(hearing)

    with ThreadPoolExecutor(4) as pool:
        errors = [f.exception() for f in [*map(pool.submit, [submit] * 4, logins, hearings)]]
    assert sorted(isinstance(error, StaleToken) for error in errors) == [False, True, True, True]
    assert sum(login.accepted for login in logins) == last
    assert sum(bool(login.token) for login in logins) == (not last)


def test_a_worker_that_is_killed_before_its_write_commits_leaves_the_token_good(worker):
    token = worker().login("sam").token
    program = (
        "import os, sys; from dialogauth import Authenticator\n"
        "from dialogauth.store.logins import suspension\n"
        "suspension.suspend = lambda *_: os.kill(os.getpid(), 9)\n"
        "Authenticator().resume(sys.argv[1]).honour('repeat')"
    )
    assert subprocess.run([sys.executable, "-c", program, token], check=False).returncode == -9
    assert len(turn(worker(), token).turns) == 1


def test_a_token_expires_by_the_store_s_clock_and_its_state_goes(worker, store_clock):
    auth = worker()
    token = turn(auth, auth.login("sam").token).token
    store_clock.now += PROMPT_LIFE + 1
    with pytest.raises(StaleToken):
        auth.resume(token)
    assert auth.login("twin").token
    assert sql(auth.home.store, "SELECT name FROM logins") == [("twin",)]
    assert len(entries_of(auth.home.store, user="sam", events=("abandoned",))) == 1


@pytest.mark.parametrize(
    ("change", "error"), [("disable", Locked), ("delete", StaleToken), ("edit", Unavailable)]
)
def test_a_token_fails_once_the_account_changes(worker, change, error):
    auth = worker()
    token = auth.login("sam").token
    if change == "edit":
        (edit := auth.edit("sam")).set_answer("pet-name", "Rex")
        edit.save()
    else:
        getattr(auth, change)("sam")
    with pytest.raises(error):
        auth.resume(token)


def test_a_fault_in_one_worker_gives_back_no_attempt_that_can_go_on(worker):
    auth = worker()
    auth.checker = lambda fetch: (_ for _ in ()).throw(Unavailable("No model."))
    login = auth.login("sam")
    token = login.token
    with pytest.raises(Unavailable):
        login.preload()
    assert account_of(auth.home.store, "sam").logins.failures == 1
    worker().resume(token).honour(Request.STOP)


def test_threads_share_one_authenticator(worker):
    auth = worker()

    def log_in(user):
        login = auth.login(user)
        while login.prompt:
            login = turn(auth, login.token)
        return login.accepted

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(log_in, ["sam", "twin"] * 2))
    assert [(each.user, each.failures) for each in auth.users()] == [("sam", 0), ("twin", 0)]


def test_a_store_without_the_table_gains_it_with_its_first_token(worker):
    auth = worker()
    sql(auth.home.store, "DROP TABLE logins")
    with pytest.raises(StaleToken):
        auth.resume("made up")
    assert auth.resume(auth.login("sam").token).prompt
