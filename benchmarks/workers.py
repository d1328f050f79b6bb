"""Logins across worker processes on PostgreSQL: `python -m benchmarks.workers [LOGINS]`.

Each turn goes to any worker, and workers are killed at random. The models are real. Every login is
also played in one process, and the two must agree on the outcome and on every score.
"""

import multiprocessing
import os
import queue
import resource
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from random import Random
from unittest.mock import patch

from dialogauth import (
    Ask,
    Authenticator,
    Challenge,
    Home,
    StaleToken,
    enrol_from_script,
    read_audio,
)
from dialogauth.service import authenticator
from dialogauth.service.models.recogniser import load_checker
from dialogauth.store.records import Person
from tests.stores import entries_of, running_postgres
from tests.support import SAMPLES

WORKERS, SECONDS_BETWEEN_KILLS = 2, 15
PARTS = ("owner", "owner", "insider", "wrong-answers")
WORDS = Challenge.of_text("garden pencil holiday")
read = cache(read_audio)


def open_worker(folder):
    """The recordings hold one challenge, and the questions come in a fixed order."""
    patch("dialogauth.dialog.repertoire.Repertoire.challenge", return_value=WORDS).start()
    patch.object(authenticator, "load_checker", partial(load_checker, threads=1)).start()
    (auth := Authenticator(Home(folder))).preload("sam")
    return auth


def answer(login, part):
    name = login.prompt.question.id if isinstance(login.prompt, Ask) else "words-1"
    login.answer(read(SAMPLES / f"{part}-{name}.opus"))


def result_of(login):
    return login.outcome, [round(turn.fused, 3) for turn in login.turns]


def serve(folder, pipe):
    auth = open_worker(folder)
    while True:
        user, part, token = pipe.recv()
        began = time.process_time()
        try:
            login = auth.resume(token) if token else auth.login(user)
            if token:
                answer(login, part)
            reply = login.token, result_of(login)
        except StaleToken:
            reply = "", "lost"
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        pipe.send((*reply, time.process_time() - began, peak / 1000))


class Worker:
    def __init__(self, folder):
        self._folder = folder
        self._start()

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self._folder, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def ask(self, *request):
        try:
            self._pipe.send(request)
            return self._pipe.recv()
        except (EOFError, OSError):
            self._start()
            return None


def server_seconds(server):
    """Processor time of PostgreSQL's processes, those that have ended included."""
    master = (server.data / "postmaster.pid").read_text().split()[0]
    children = Path(f"/proc/{master}/task/{master}/children").read_text().split()
    stats = (Path(f"/proc/{pid}/stat").read_text().split()[13:17] for pid in (master, *children))
    return sum(int(ticks) for stat in stats for ticks in stat) / os.sysconf("SC_CLK_TCK")


def cost_of_resuming(auth):
    """A turn with no audio work in it, with and without a token, after one real answer."""
    times = {False: [], True: []}
    for run in range(40):
        auth.unlock("sam")
        answer(login := auth.login("sam"), "owner")
        token = login.token if run % 2 else ""
        began = time.perf_counter()
        if token:
            (login := auth.resume(token))._load()
        login.honour("repeat")
        times[bool(token)].append(1000 * (time.perf_counter() - began))
    added = statistics.median(times[True]) - statistics.median(times[False])
    print(f"resuming adds {added:.1f} ms to a turn (most {max(times[True]):.1f} ms in all)")


def main(count=200):
    random = Random(0)
    with running_postgres() as server, tempfile.TemporaryDirectory() as folder:
        Home(folder).change_settings(database=server.url, order="fixed")
        enrol_from_script(Authenticator(Home(folder)), "sam", SAMPLES.parent / "enrol.toml")
        auth, expected = open_worker(folder), {}
        for part in PARTS:
            auth.unlock("sam")
            login = auth.login("sam")
            while login.prompt:
                answer(login, part)
            expected[part] = result_of(login)
        cost_of_resuming(auth)
        auth.unlock("sam")
        with auth.home.store.vault.writing() as tables:
            for number in range(count):
                sam = tables.person("sam")
                tables.put_person(f"user {number}", Person(sam.account, sam.profile, []))

        workers, free = [Worker(folder) for _ in range(WORKERS)], queue.Queue()
        for worker in workers:
            free.put(worker)
        over, kills, seconds, peaks = threading.Event(), [], [], []

        def kill():
            while not over.wait(random.uniform(0, 2 * SECONDS_BETWEEN_KILLS)):
                kills.append(random.choice(workers).process.kill())

        def log_in(number):
            part, token = PARTS[number % len(PARTS)], None
            while token != "":
                reply = (worker := free.get()).ask(f"user {number}", part, token)
                free.put(worker)
                if reply:
                    token, result, spent, peak = reply
                    seconds.append(spent)
                    peaks.append(peak)
            return "lost" if result == "lost" else result == expected[part]

        threading.Thread(target=kill, daemon=True).start()
        before = server_seconds(server)
        with ThreadPoolExecutor(2 * WORKERS) as clients:
            results = list(clients.map(log_in, range(count)))
        over.set()
        database = server_seconds(server) - before
        ends = [e.user for e in entries_of(auth.home.store, events=("accepted", "rejected"))]
        twice = sum(ends.count(f"user {number}") > 1 for number in range(count))
    print(
        f"{results.count(True)} of {count} agree, {results.count('lost')} lost, {twice} ended twice"
    )
    print(f"{len(kills)} kills, {len(seconds) - count} answers, {max(peaks):.0f} MB a worker")
    print(f"{count / sum(seconds):.2f} logins a second for each core")
    print(f"the database takes {1000 * database / count:.1f} ms a login, ", end="")
    print(f"so one of its cores feeds {sum(seconds) / database:.0f} of the workers'")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
