"""Time the store's commands as it grows: `python benchmarks/store.py [RUNS]`.

Each figure is a whole process on SQLite. Made-up users have a 20 kB voiceprint and a 2 kB
recording; a login reads no recording. The recogniser must be installed, though it is not loaded.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from random import Random

from dialogauth.domain.diagnosis import Cause, Diagnosis
from dialogauth.domain.profile import Profile, Recording, Secret
from dialogauth.service.home import Home
from dialogauth.store.events import Entry
from dialogauth.store.logins.diagnoses import sealed_diagnosis
from dialogauth.store.records import Account, Person
from dialogauth.store.sealing import new_key

# As far as the first question. Unlocking then makes the same write as an acceptance.
LOGIN = """
from dialogauth.service.admin.users import unlock
from dialogauth.service.authenticator import Authenticator
authenticator = Authenticator()
authenticator.login("user 0")
unlock(authenticator.home, "user 0")
"""
SIZES = {"small": (1, 0), "medium": (1000, 100_000), "large": (10_000, 1_000_000)}
"""Users and audit entries."""


def fill(home: Home, users: int, entries: int) -> None:
    secrets = {"staff-id": Secret("7351902", 1e-4), "birthday": Secret("1984-03-27", 1e-3)}
    failures = []
    with home.store.vault.writing(create=True) as tables:
        for number in range(users):
            user, now = f"user {number}", datetime.now(UTC)
            profile = Profile(user, ("en",), secrets, "gmm", "", bytes(20_000), 60, "script", now)
            account = Account(key=new_key(), enrolled_at=tables.now, engine="gmm")
            account.issue_codes()
            tables.put_person(user, Person(account, profile, [Recording(bytes(2000))]))
            failures.append(sealed_diagnosis(account.key, user, Diagnosis(Cause.VOICE)))
        tables.append_entries(islice(logins(tables.now - entries, failures), entries))


def logins(at: float, failures: list[str]) -> Iterator[Entry]:
    """One a second, of which a tenth fail."""
    random = Random(0)
    for second in count():
        number, fails = random.randrange(len(failures)), random.random() < 0.1
        end = ("rejected", f"answers: 3{failures[number]}") if fails else ("accepted", "answers: 3")
        for event, detail in (("started", ""), end):
            yield Entry(at + second, f"user {number}", event, "login", "root@a", detail)


def measure(arguments: list[str], home: Home) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=home.folder,
        env=os.environ | {"DIALOGAUTH_HOME": str(home.folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, int("report" in arguments)):
        raise SystemExit(f"{arguments} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def describe(results: list[tuple[float, float]]) -> str:
    seconds, megabytes = zip(*results, strict=True)
    spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
    return f"{statistics.median(seconds):.3f} s ({spread}), {max(megabytes):.0f} MB"


def main(runs: int) -> None:
    quick = ["users list", "audit --last 20", "audit --user 'user 0'"]
    slow = [
        "report",
        "audit",
        "audit --json",
        "backup {run}.backup",
        "restore {run}.backup --home {run}",
    ]
    jobs = {"Login, without sound or models": (["-c", LOGIN], 4 * runs)}
    for command in quick + slow:
        arguments = ["-m", "dialogauth", *shlex.split(command)]
        if arguments[2] == "restore":
            arguments += ["--key", "store.key"]
        label = command.partition(" {")[0]
        jobs[f"`{label}`"] = arguments, runs * (2 if command in quick else 1)
    with tempfile.TemporaryDirectory() as folder:
        homes = [Home(Path(folder, name)) for name in SIZES]
        for home, size in zip(homes, SIZES.values(), strict=True):
            fill(home, *size)
        sizes = (f"Users: {users:,}; entries: {entries:,}" for users, entries in SIZES.values())
        print("| Job", *sizes, sep=" | ", end=" |\n|---|---|---|---|\n")
        for label, (arguments, repeats) in jobs.items():
            # The sizes take turns, so that a busy moment slows them alike.
            rounds = [
                [measure([word.format(run=run) for word in arguments], home) for home in homes]
                for run in range(repeats)
            ]
            cells = (describe(list(results)) for results in zip(*rounds, strict=True))
            print(f"| {label}", *cells, sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
