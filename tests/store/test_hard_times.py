"""Kills, crowds and full disks."""

import multiprocessing
import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from dialogauth.domain.errors import Locked, Unavailable
from dialogauth.domain.evidence import Outcome
from dialogauth.service.admin import backup
from dialogauth.service.home import Home
from tests.stores import ANSWERS, account_of, enrol, make_profile, make_recordings, update
from tests.support import ROOT

FORK = multiprocessing.get_context("fork")
TAKES = make_recordings(count=3, size=40_000)

# The profile, its recordings, the draft's recordings, failures, and pinned questions.
STATES = [
    ("first", 2, 0, 0, 0),
    ("first", 2, 3, 0, 0),
    ("second", 3, 0, 0, 0),
    ("third", 4, 0, 0, 0),
    ("third", 4, 0, 1, 0),
    ("third", 4, 0, 1, 1),
    ("third", 4, 0, 1, 1),
    ("third", 4, 0, 2, 1),
    ("third", 4, 0, 2, 2),
    ("third", 4, 0, 0, 0),
]


def enrol_and_log_in(store):
    """Each step leads to the next of `STATES`."""
    yield store.save_draft("mei", b"state", TAKES)
    yield store.add(make_profile(fingerprint="second"), TAKES, replace=True)
    yield update(store, make_profile(fingerprint="third"), TAKES[:1])
    for question, outcome in (("birthday", Outcome.REJECT), ("staff-id", Outcome.ACCEPT)):
        yield (attempt := store.begin_attempt("mei", "test"))
        yield attempt.pin(question)
        yield attempt.finish(outcome, 2)


def state_of(store):
    # As a writer, so as to wait for a commit that a killed client had already sent.
    with store.vault.writing() as tables:
        person, draft = tables.person("mei"), tables.draft("mei")
        drafted = tables.recordings("mei", draft) if draft else []
    profile, account = person.profile, person.account
    counts = len(person.recordings), len(drafted), account.logins.failures, len(account.pinned)
    return profile.fingerprint, *counts


def test_200_kills_lose_no_profile_and_no_counted_attempt(either_store):
    store, random, done = either_store, Random(0), FORK.RawValue("i")
    enrol(store, "ken")
    enrol(store)
    began = time.perf_counter()
    assert [state_of(store) for _ in enrol_and_log_in(store)] == STATES[1:]
    one_step = (time.perf_counter() - began) / len(STATES)

    def work():
        for _ in enrol_and_log_in(store):
            done.value += 1
        time.sleep(60)

    for _ in range(200):
        enrol(store, replace=True)
        done.value, step = 0, random.randrange(len(STATES) - 1)
        (worker := FORK.Process(target=work)).start()
        while done.value < step and worker.is_alive():
            time.sleep(0.0002)
        time.sleep(random.uniform(0, one_step))
        worker.kill()
        worker.join()
        assert worker.exitcode == -9
        assert state_of(store) in STATES[done.value : done.value + 2]
    assert store.recordings("ken") == make_recordings("ken")


def test_a_kill_while_the_store_is_first_made_leaves_it_usable(tmp_path):
    random = Random(0)
    for number in range(20):
        store = Home(tmp_path / str(number)).store
        (worker := FORK.Process(target=enrol, args=[store])).start()
        while worker.is_alive() and not store.vault.database.exists():
            time.sleep(0.0002)
        time.sleep(random.uniform(0, 0.006))
        worker.kill()
        worker.join()
        enrol(store, "ken")
        assert not store.exists("mei") or store.recordings("mei") == make_recordings()


def all_at_once(act):
    """What each of 20 processes got, if it was not locked out."""
    barrier, results = FORK.Barrier(20), FORK.SimpleQueue()

    def work(number):
        barrier.wait()
        with suppress(Locked):
            results.put(act(number))

    workers = [FORK.Process(target=work, args=[number]) for number in range(20)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * 20
    return [results.get() for _ in iter(results.empty, True)]


def test_20_parallel_logins_get_five_tries_and_one_question(either_store, store_clock):
    enrol(either_store)

    def first_question(number):
        attempt = either_store.begin_attempt("mei", "test")
        return attempt.pin([*attempt.pinned, list(ANSWERS)[number % 3]][0])

    asked = all_at_once(first_question)
    assert len(asked) == 5
    assert len(set(asked)) == 1
    store_clock.now += 30
    assert len(all_at_once(first_question)) == 1


def test_20_parallel_uses_of_a_code_admit_one(either_store, store_clock):
    code = enrol(either_store)[0]
    results = all_at_once(lambda _: bool(either_store.redeem("mei", code, "test")))
    assert sorted(results) == [False] * 5 + [True]


def survive_shortage(folder, leave_room, make_room):
    """Try every kind of write with more and more room, so that each fails at several points."""
    home = Home(Path(folder))
    store = home.store
    code = enrol(store)[0]
    attempt = store.begin_attempt("mei", "test")
    leave_room(0)
    for write in (
        lambda: store.begin_attempt("mei", "test"),
        lambda: attempt.finish(Outcome.ACCEPT, 2),
        lambda: store.redeem("mei", code, "test"),
        lambda: backup.back_up(home, home.folder / "backup"),
    ):
        with pytest.raises(Unavailable):
            write()
    for room in range(0, 110_000, 4096):
        leave_room(room)
        with pytest.raises(Unavailable, match="space"):
            store.add(make_profile(fingerprint="second"), TAKES, replace=True)
        make_room()
        assert state_of(store) == ("first", 2, 0, 1, 0)
    assert {path.name for path in home.folder.iterdir()} == {"store.db", "store.key"}
    assert store.redeem("mei", code, "test")
    assert account_of(store).logins.failures == 0


def survive_full_disk(disk):
    filler = Path(disk, "filler")

    def leave_room(room):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - room))

    survive_shortage(Path(disk, "home"), leave_room, filler.unlink)


def test_a_full_disk_loses_nothing(tmp_path):
    mount = 'mount -t tmpfs -o size=1m tmpfs "$0" && "$@"'
    on_a_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if not shutil.which("unshare") or subprocess.call([*on_a_small_disk, "true"]):
        pytest.skip("needs a mount namespace, for a disk of its own")
    program = f"from {__name__} import *; survive_full_disk({str(tmp_path)!r})"
    subprocess.run([*on_a_small_disk, sys.executable, "-c", program], cwd=ROOT, check=True)


def test_a_quota_on_file_size_loses_nothing(home_folder):
    def limit(size=resource.RLIM_INFINITY):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    (worker := FORK.Process(target=survive_shortage, args=[home_folder, limit, limit])).start()
    worker.join()
    assert worker.exitcode == 0
