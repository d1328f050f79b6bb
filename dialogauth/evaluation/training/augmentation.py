"""Data augmentation: channels of a room, a microphone and a noise, put on clean speech.

Training draws only simulated ones, so every recorded room and noise is new to the models.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import soxr
from numpy.random import Generator

from dialogauth.audio.quality import Decibels
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.evaluation.training import filters
from dialogauth.evaluation.training.noises import NOISES, Talkers, draw_noise
from dialogauth.voice.features import TELEPHONE_BAND

_MIXED = (*NOISES, "hiss", "clicks", "babble")
"""The commonest in offices are drawn twice as often."""
_PEAK = 0.5
_TELEPHONE_RATE = 8000


@dataclass(frozen=True, eq=False)
class Channel:
    """One session's surroundings."""

    response: Samples | None = None
    """Of the room and the microphone together."""
    noise: Samples | None = None
    snr: Decibels = 15
    telephone: bool = False

    @classmethod
    def draw(cls, random: Generator, talkers: Talkers, noises: Sequence[str] = _MIXED) -> Self:
        low = random.uniform(50, 350) if random.random() < 0.4 else 1
        high = random.uniform(4000, 7500) if random.random() < 0.1 else RATE
        gains = filters.colour(random, random.uniform(2, 9)) * filters.band_gains((low, high))
        microphone = response = filters.with_gains(gains)
        if random.random() < 0.5:
            room = filters.at_distance(filters.draw_room(random), random.uniform(-6, 12))
            response = filters.convolve(room, microphone)
        noise = None
        if random.random() < 0.7:
            kinds = random.choice(noises, random.integers(1, 3))
            noise = filters.convolve(
                np.sum([draw_noise(kind, random, talkers) for kind in kinds], axis=0),
                response if random.random() < 0.5 else microphone,
            )
        return cls(response, noise, random.uniform(5, 28), random.random() < 0.2)

    @classmethod
    def draw_simple(cls, random: Generator, talkers: Talkers) -> Self:
        """One noise, or the telephone band, on otherwise clean speech. `draw` seldom gives that."""
        if random.random() < 0.15:
            return cls(telephone=True)
        kind = random.choice([*NOISES, *["clicks"] * 4])
        return cls(noise=draw_noise(kind, random, talkers), snr=random.uniform(8, 25))

    def apply(self, samples: Samples, random: Generator) -> Samples:
        """Each call takes another stretch of the noise."""
        sound = samples if self.response is None else filters.convolve(samples, self.response)
        if self.noise is not None:
            start = random.integers(len(self.noise))
            stretch = self.noise.take(start + np.arange(len(sound)), mode="wrap")
            sound = sound + stretch * sound.std() / self.noise.std() * 10 ** (-self.snr / 20)
        sound = np.asarray(sound * _PEAK / (np.abs(sound).max() + 1e-9), np.float32)
        return _over_the_telephone(sound) if self.telephone else sound


def _over_the_telephone(sound: Samples) -> Samples:
    band = filters.convolve(sound, filters.with_gains(filters.band_gains(TELEPHONE_BAND)))
    line = filters.mu_law(soxr.resample(band, RATE, _TELEPHONE_RATE))
    return np.asarray(soxr.resample(line, _TELEPHONE_RATE, RATE))
