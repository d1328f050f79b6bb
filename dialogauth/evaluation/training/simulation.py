"""A manifest's speakers, seated a few at a time at simulated desks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import Utterance
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.augmentation import Channel
from dialogauth.evaluation.training.material import seeded
from dialogauth.evaluation.training.noises import Talkers
from dialogauth.evaluation.trials import Run, by_speaker, read_speech, sessions_of
from dialogauth.voice.engine import Engine, Observation, Voiceprint

_SITTINGS = [Channel.draw] * 6 + [Channel.draw_simple] * 4
_AT_ONE_DESK = 4
_TESTS = 5
_FEWEST_ENROL_CLIPS = 4
_TALKERS = 40


@dataclass(frozen=True, eq=False)
class Desk:
    """One channel, and what each of a few people of one set and gender record in it."""

    channel: Channel
    enrolments: dict[str, list[Clip]]
    tests: list[Run]
    seed: int

    def read(self, clip: Clip) -> Speech | None:
        random = seeded(self.seed, *clip.name.encode())

        def render(_: Clip, utterance: Utterance) -> Utterance:
            return replace(utterance, samples=self.channel.apply(utterance.samples, random))

        return read_speech(clip, render)


@dataclass(frozen=True, eq=False)
class Sitting:
    """What an engine makes of everyone's recordings, at one desk each."""

    desks: list[Desk]
    voiceprints: dict[str, Voiceprint]
    observations: dict[Clip, Observation]


def sittings(clips: Sequence[Clip], engine: Engine) -> Iterator[Sitting]:
    """Seat everyone many times over."""
    sets = {clip.set for clip in clips if clip.role is Role.ENROL}
    clips = [clip for clip in clips if clip.set in sets and clip.role is not Role.BACKGROUND]
    talkers = talkers_among(clips)

    def listen(desk: Desk) -> tuple[dict[str, Voiceprint], dict[Clip, Observation]]:
        enrolments = {n: [*filter(None, map(desk.read, own))] for n, own in desk.enrolments.items()}
        tests = {clip: desk.read(clip) for run in desk.tests for clip in run.clips}
        return (
            {name: engine.enrol(speeches) for name, speeches in enrolments.items() if speeches},
            {clip: engine.observe(speech) for clip, speech in tests.items() if speech},
        )

    for number, draw in enumerate(_SITTINGS):
        desks = [*seat(clips, partial(draw, talkers=talkers), seeded(4, number))]
        heard = on_all_cores(listen, desks, f"Simulating desks ({number + 1} of {len(_SITTINGS)})")
        yield Sitting(
            desks,
            {name: made for own, _ in heard for name, made in own.items()},
            {clip: made for _, own in heard for clip, made in own.items()},
        )


def talkers_among(clips: Sequence[Clip]) -> Talkers:
    return [read_audio(clip.path).samples for clip in clips[:: len(clips) // _TALKERS + 1]]


def seat(
    clips: Sequence[Clip], draw: Callable[[Generator], Channel], random: Generator
) -> Iterator[Desk]:
    """Seat everyone once. Enrolments are cut to many lengths, which also saves time."""
    enrolled = by_speaker(clips, Role.ENROL)
    peers: dict[tuple[str, ...], dict[str, list[Run]]] = defaultdict(dict)
    for session in sessions_of(clips):
        if session.speaker in enrolled:
            peers[session.claimed].setdefault(session.speaker, []).append(session)
    for sessions in peers.values():
        order = random.permutation(list(sessions))
        for names in np.array_split(order, max(1, len(order) // _AT_ONE_DESK)):
            yield Desk(
                draw(random),
                {name: _some(enrolled[name], random) for name in names.tolist()},
                [_one_run(sessions[name], random) for name in names.tolist()],
                int(random.integers(2**31)),
            )


def _some(clips: list[Clip], random: Generator) -> list[Clip]:
    count = max(_FEWEST_ENROL_CLIPS, round(len(clips) * random.uniform(0.3, 0.9)))
    return [clips[index] for index in random.permutation(len(clips))[:count]]


def _one_run(sessions: list[Run], random: Generator) -> Run:
    session = sessions[random.integers(len(sessions))]
    first = random.integers(max(len(session.clips) - _TESTS, 0) + 1)
    return Run(session.clips[first : first + _TESTS], session.claimed)
