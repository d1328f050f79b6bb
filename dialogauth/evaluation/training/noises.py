"""Simulated noises. Each draw is a new source of its kind, a few seconds long, to be looped."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dialogauth.audio.utterance import RATE, Samples
from dialogauth.evaluation.training.filters import HERTZ, colour, convolve, with_gains

Talkers = Sequence[Samples]
"""Speech by people who take no part in the trials."""
_Wave = NDArray[np.floating]

_LENGTH = 6 * RATE
_TIME = np.arange(_LENGTH) / RATE
_SWELL = 1000


def hiss(random: Generator, talkers: Talkers = ()) -> _Wave:
    """Anything from rumble to hiss, steady or swelling."""
    swells = np.exp(random.choice([0, 0, 0.4, 0.8]) * random.standard_normal(_LENGTH // _SWELL))
    white = np.repeat(swells, _SWELL) * random.standard_normal(_LENGTH)
    gains = colour(random, 6) * (HERTZ + 100) ** -random.uniform(-0.2, 1)
    return convolve(white.astype(np.float32), with_gains(gains))


def clicks(random: Generator, talkers: Talkers = ()) -> _Wave:
    """A clock's even ticks or a keyboard's uneven ones: one or two things that ring when struck."""
    sound, rate, even = np.zeros(_LENGTH), _spread(random, 1, 12), random.random() < 0.5
    for _ in range(random.integers(1, 3)):
        time = _TIME[: RATE // 5, None]
        pitches, decays = _spread(random, 300, 7000, 6), _spread(random, 0.002, 0.04, 6)
        ring = np.sin(2 * np.pi * pitches * time) * np.exp(-time / decays) @ random.random(6)
        strike = ring + random.random() * hiss(random)[: len(ring)] * np.exp(
            -time[:, 0] / decays[0]
        )
        gaps = np.full(80, 1 / rate) if even else random.exponential(1 / rate, 80)
        onsets = (RATE * (np.cumsum(gaps) - random.random() * gaps[0])).astype(int)
        strikes = np.zeros(_LENGTH, np.float32)
        strikes[onsets[onsets < _LENGTH]] = random.uniform(0.5, 1, np.sum(onsets < _LENGTH))
        sound += convolve(strikes, strike.astype(np.float32))
    return sound


def hum(random: Generator, talkers: Talkers = ()) -> _Wave:
    """Mains or a motor."""
    return _note(random, _spread(random, 50, 300), _TIME, harmonics=int(random.integers(3, 25)))


def tones(random: Generator, talkers: Talkers = ()) -> _Wave:
    """A whine, or beeps."""
    pitches = _spread(random, 200, 7000, int(random.integers(1, 4)))
    sounding = _TIME * _spread(random, 0.5, 4) % 1 < random.choice([1, 1, 0.5, 0.25])
    return np.asarray(sounding * np.sin(2 * np.pi * np.outer(_TIME, pitches)).sum(axis=1))


def music(random: Generator, talkers: Talkers = ()) -> _Wave:
    """A few parts, each of fading notes from one scale."""
    scale = _spread(random, 80, 250) * 2 ** (np.array([0, 2, 4, 7, 9]) / 12)
    sound = np.zeros(_LENGTH)
    for octave in range(random.integers(2, 4)):
        for part in np.array_split(sound, random.integers(8, 40)):
            time = _TIME[: len(part)]
            part += np.exp(-3 * time) * _note(random, random.choice(scale) * 2**octave, time, 6)
    return sound


def talker(random: Generator, talkers: Talkers) -> _Wave:
    return np.resize(talkers[int(random.integers(len(talkers)))], _LENGTH)


def babble(random: Generator, talkers: Talkers) -> _Wave:
    voices = (talker(random, talkers) for _ in range(random.integers(3, 9)))
    return np.asarray(sum(np.roll(v / v.std(), random.integers(_LENGTH)) for v in voices))


NOISES: dict[str, Callable[[Generator, Talkers], _Wave]] = {
    kind.__name__: kind for kind in (hiss, clicks, hum, tones, music, talker, babble)
}


def draw_noise(kind: str, random: Generator, talkers: Talkers) -> Samples:
    """At unit power."""
    sound = NOISES[kind](random, talkers)
    return np.asarray(sound / (sound.std() + 1e-12), np.float32)


def _note(random: Generator, pitch: float, time: _Wave, harmonics: int) -> _Wave:
    ranks = np.arange(1, min(harmonics, int(RATE / 2 / pitch)) + 1)
    levels = random.random(len(ranks)) / ranks ** random.uniform(0.3, 1.5)
    return np.asarray(np.sin(2 * np.pi * pitch * np.outer(time, ranks) + ranks**2) @ levels)


def _spread(random: Generator, low: float, high: float, count: int | None = None) -> Any:
    """Evenly on a log scale."""
    return np.exp(random.uniform(np.log(low), np.log(high), count))
