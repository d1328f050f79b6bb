"""The conditions that logins are tested in. Everyone who is compared shares one desk."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.manifest import Clip
from dialogauth.evaluation.training import filters
from dialogauth.evaluation.training.augmentation import Channel
from dialogauth.evaluation.training.noises import Talkers, draw_noise

_SNR = 15
_DIRECT_OVER_ECHO = 3
_LOW_CUT = 150
_SOURCE = 5 * RATE


@dataclass(frozen=True)
class Sounds:
    """Recordings to build desks from. Where there are none, simulated ones stand in."""

    talkers: Talkers
    clatter: Sequence[Samples] = ()
    noises: Sequence[Samples] = ()
    rooms: Sequence[Samples] = ()
    microphones: Sequence[Samples] = ()
    """Impulse responses, as are the rooms."""


def read_recordings(paths: Sequence[Path]) -> list[Samples]:
    """A folder stands for the files in it."""
    files = (sorted(path.glob("[!.]*")) if path.is_dir() else [path] for path in paths)
    recordings = {file: read_audio(file).samples for some in files for file in some}
    for file, samples in recordings.items():
        if not samples.any():
            raise BadInput(f"{file} is silent. Give a noise or an impulse response.")
    return list(recordings.values())


def read_noises(paths: Sequence[Path]) -> list[Samples]:
    """Each five seconds is one source, since one desk hears one clock and not ten."""
    pieces = (
        piece
        for noise in read_recordings(paths)
        for piece in np.array_split(noise, max(1, round(len(noise) / _SOURCE)))
    )
    return [piece for piece in pieces if piece.any()]


DrawChannel = Callable[[Sounds, Generator], Channel]


def clatter(sounds: Sounds, random: Generator) -> Channel:
    """One keyboard or one clock."""
    return Channel(
        noise=_one_of(sounds.clatter, draw_noise("clicks", random, ()), random), snr=_SNR
    )


def desk(sounds: Sounds, random: Generator) -> Channel:
    """A laptop in an office: a room, a microphone's colour and low cut, and babble with a noise."""
    room = _one_of(sounds.rooms, filters.draw_room(random), random)
    coloured = _one_of(sounds.microphones, filters.with_gains(filters.colour(random, 5)), random)
    low_cut = filters.with_gains(filters.band_gains((_LOW_CUT, RATE)))
    microphone = filters.convolve(np.pad(coloured, (0, len(low_cut))), low_cut)
    babble = filters.convolve(draw_noise("babble", random, sounds.talkers), room)
    other = np.resize(_one_of(sounds.noises, draw_noise("hiss", random, ()), random), len(babble))
    near = np.pad(filters.at_distance(room, _DIRECT_OVER_ECHO), (0, len(microphone)))
    noise = filters.convolve(babble / babble.std() + other / other.std(), microphone)
    return Channel(filters.convolve(near, microphone), noise, _SNR)


def headset(sounds: Sounds, random: Generator) -> Channel:
    return Channel(telephone=True)


class Condition(NamedTuple):
    channel: DrawChannel | None
    at_enrolment: bool
    """Whether the enrolment was made in it too."""


CONDITIONS = {
    "as recorded": Condition(None, at_enrolment=False),
    "clatter": Condition(clatter, at_enrolment=True),
    "desk": Condition(desk, at_enrolment=True),
    "moved": Condition(desk, at_enrolment=False),
    "headset": Condition(headset, at_enrolment=False),
}


def renderer(
    draw: DrawChannel, sounds: Sounds, seed: int
) -> Callable[[Clip, Utterance], Utterance]:
    """Put each clip through the one channel of its set and gender."""

    def seeded(*names: str) -> Generator:
        return np.random.default_rng([seed, zlib.crc32("/".join(names).encode())])

    channel_of = cache(lambda *group: draw(sounds, seeded(*group)))

    def render(clip: Clip, utterance: Utterance) -> Utterance:
        channel = channel_of(clip.set, clip.gender)
        return replace(utterance, samples=channel.apply(utterance.samples, seeded(clip.name)))

    return render


def _one_of(recorded: Sequence[Samples], simulated: Samples, random: Generator) -> Samples:
    return recorded[int(random.integers(len(recorded)))] if recorded else simulated
