"""How often `enrol --add` refuses the owner, and other people: `python -m benchmarks.adding`."""

from dataclasses import replace
from functools import partial

import numpy as np

from dialogauth.evaluation.conditions.report import across_languages
from dialogauth.evaluation.conditions.surroundings import (
    CONDITIONS,
    Sounds,
    read_noises,
    read_recordings,
    renderer,
)
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.training.simulation import talkers_among
from dialogauth.evaluation.trials import PreparedCorpus, read_speech, sessions_of
from dialogauth.service.home import Home
from dialogauth.voice.engine import PLAINLY_ANOTHER, load_engine
from tests.support import DEV, SHARED

ADDED_CLIPS = 12
"""About the 30 s that the command asks for."""
SEED = 7


def corpora(engine):
    clips, noise = read_manifest(DEV / "manifest.tsv"), SHARED / "noise"
    sounds = Sounds(
        talkers_among(clips),
        read_noises([*noise.glob("everyday/clock*"), *noise.glob("everyday/*typing*")]),
        read_noises(sorted(noise.glob("*.opus"))),
        read_recordings([noise / "rooms"]),
        read_recordings([noise / "loudspeakers"]),
    )
    clean = PreparedCorpus.prepare(clips, engine)
    prepared = {None: clean}
    for name, (channel, at_enrolment) in CONDITIONS.items():
        if channel not in prepared:
            read = partial(read_speech, alter=renderer(channel, sounds, SEED))
            known = None if at_enrolment else clean.voiceprints
            prepared[channel] = PreparedCorpus.prepare(clips, engine, read, known)
        corpus = prepared[channel]
        yield name, [corpus if at_enrolment else replace(corpus, voiceprints=clean.voiceprints)]
    bilingual, telephone = (
        read_manifest(DEV.parent / name / "manifest.tsv") for name in ("bilingual", "telephone")
    )
    crossed = across_languages(bilingual)
    yield "other language", [PreparedCorpus.prepare(clips, engine) for clips in crossed]
    yield "telephone", [PreparedCorpus.prepare(telephone, engine)]


def refusals(corpus, engine):
    """For each session and each profile of its set and gender: is it theirs, and is it refused?"""
    for session in sessions_of(corpus.clips):
        added = list(filter(None, map(corpus.observations.get, session.clips[:ADDED_CLIPS])))
        names = [name for name in session.claimed if name in corpus.voiceprints]
        if added:
            llrs = engine.score([corpus.voiceprints[name] for name in names], added)
            refused = llrs < PLAINLY_ANOTHER[engine.name]
            yield from zip((name == session.speaker for name in names), refused, strict=True)


def main():
    home = Home()
    engines = [load_engine(name, home.models, home.calibration_file) for name in PLAINLY_ANOTHER]
    for condition, some in corpora(engines[-1]):
        for engine in engines:
            own, refused = np.array([row for each in some for row in refusals(each, engine)]).T
            print(
                f"{condition}, {engine.name}: owners refused {refused[own].sum()} of {own.sum()}, "
                f"others {refused[~own].mean():.1%} of {(~own).sum()}",
                flush=True,
            )


if __name__ == "__main__":
    main()
