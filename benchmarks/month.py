"""`dialogauth report` on simulated months with `dev`'s real voices: `python -m benchmarks.month`.

The 50 people are those with 25 s of enrolment or more. The one whom a headset harms most gets one.
"""

import tempfile
from functools import partial
from random import Random
from statistics import fmean
from types import SimpleNamespace
from unittest.mock import patch

from benchmarks.adding import corpora
from dialogauth import Authenticator, Home
from dialogauth.evaluation.dialog.sessions import login_sessions
from dialogauth.service.engines import open_engine
from dialogauth.store.databases.sqlite import SqliteConnection
from dialogauth.voice.acoustics import hindrance
from dialogauth.voice.engine import Observation
from tests.month import PEOPLE, findings, play_month

MONTHS = 5


def main():
    engine = open_engine(Home())
    prepared = {name: some[0] for name, some in corpora(engine)}
    clean, headset = prepared["as recorded"], prepared["headset"]
    sessions = {
        each: login_sessions(each, lambda _: engine.calibration) for each in (clean, headset)
    }
    sets = {s.speaker: s.set for s in sessions[clean] if s.set in ("sessions", "accented")}
    speakers = sorted(name for name in sets if clean.voiceprints[name].seconds >= 25)

    def harm_of_headset(name):
        clean_llr, headset_llr = (
            fmean(s.llr(range(4), name) for s in sessions[corpus] if s.speaker == name)
            for corpus in (clean, headset)
        )
        return clean_llr < 3, headset_llr

    def voices(cast, kind, person, random):
        owner, corpus = cast[person], headset if kind == "microphone" else clean
        own = kind not in ("insider", "stranger")
        session = random.choice(
            [s for s in sessions[corpus] if owner in s.claimed and (s.speaker == owner) == own]
        )
        heard = Observation.pool([*filter(None, map(corpus.observations.get, session.clips[:4]))])
        found = hindrance(corpus.voiceprints[owner].vectors, heard.vectors)
        return partial(session.llr, claimed=owner), found

    for seed in range(MONTHS):
        clock = SimpleNamespace(now=1.8e9)
        people = sorted(Random(seed).sample(speakers, len(PEOPLE)), key=harm_of_headset)
        cast = dict(zip(PEOPLE, [people[0], *Random(seed).sample(people[1:], 49)], strict=True))
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.object(SqliteConnection, "now", lambda _, clock=clock: clock.now),
        ):
            play_month(home := Home(folder), clock, partial(voices, cast), seed)
            report = Authenticator(home).report()
        missed, others = findings(report)
        print(f"month {seed}: missed {sorted(missed)}")
        for each in report.struggling:
            if each.user in others:
                print(
                    f"  also struggling: {cast[each.user]}, {each.failed} of {each.logins} failed"
                )
        for alert in report.alerts:
            for user in others & {*alert.users}:
                print(f"  false alert: {cast[user]}, {alert.kind}", flush=True)


if __name__ == "__main__":
    main()
