"""Data augmentation: simulated rooms, microphones and noises.

No recorded noise or room is used here, so every one that `conditions` tests is new to the models.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import fft

from dialogauth.audio.quality import Decibels
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.voice.gmm import Floats

_RESPONSE = 8192
_HERTZ = np.fft.rfftfreq(_RESPONSE, 1 / RATE)
_SWELL = 1024
_RIPPLES = np.arange(1, 25)
_PITCH = np.log1p(_HERTZ / 300) / np.log1p(_HERTZ[-1] / 300)
_RIPPLE_SHAPES = np.cos(np.pi * np.outer(_RIPPLES, _PITCH)) / _RIPPLES[:, None]


def convolve(samples: Samples, response: Samples) -> Samples:
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    product = fft.rfft(samples, size) * fft.rfft(response, size)
    return np.asarray(fft.irfft(product, size)[: len(samples)], np.float32)


def add_noise(samples: Samples, noise: Samples, snr: Decibels, random: Generator) -> Samples:
    """Mix in a random stretch of the noise."""
    stretch = noise.take(random.integers(len(noise)) + np.arange(len(samples)), mode="wrap")
    gain = np.linalg.norm(samples) / (np.linalg.norm(stretch) + 1e-9) * 10 ** (-snr / 20)
    return np.asarray(samples + gain * stretch, np.float32)


@dataclass(frozen=True)
class Severity:
    lowest_snr: Decibels
    weakest_direct_sound: Decibels
    """The direct sound's level over the reverberation."""
    narrow_share: float


MILD = Severity(lowest_snr=8, weakest_direct_sound=-3, narrow_share=0.1)
HARSH = Severity(lowest_snr=0, weakest_direct_sound=-20, narrow_share=0.25)


@dataclass(frozen=True, eq=False)
class Channel:
    """One session's simulated channel."""

    response: Samples
    noise_response: Samples
    """The spectral slope that turns white noise into anything from rumble to hiss."""
    clatter: float
    """How much the noise swells and fades."""
    snr: Decibels

    @classmethod
    def draw(cls, severity: Severity, random: Generator) -> Self:
        band = _band(severity, random)
        response = _with_gains(_colour(random, 5) * band)
        if random.random() < 0.45:
            response = convolve(_room(severity, random), response)
        snr = severity.lowest_snr + random.uniform(0, 27) if random.random() < 0.45 else 70
        noise_gains = band * _colour(random, 6) * (_HERTZ + 100) ** -random.uniform(-0.2, 1)
        return cls(response, _with_gains(noise_gains), random.choice([0, 0, 0.4, 0.8]), snr)

    def apply(self, samples: Samples, random: Generator) -> Samples:
        swells = np.exp(self.clatter * random.standard_normal((len(samples) // _SWELL + 1, 1)))
        hiss = swells.astype(np.float32) * random.standard_normal((len(swells), _SWELL), np.float32)
        noise = convolve(hiss.ravel(), self.noise_response)
        sound = add_noise(convolve(samples, self.response), noise, self.snr, random)
        return np.asarray(sound * (0.5 / np.abs(sound).max()))


def _colour(random: Generator, spread: Decibels) -> Floats:
    """Gains that wander smoothly along the spectrum."""
    return np.asarray(10 ** (random.normal(0, spread, len(_RIPPLES)) @ _RIPPLE_SHAPES / 20))


def _band(severity: Severity, random: Generator) -> Floats:
    low = random.uniform(50, 350) if random.random() < 0.3 else 1
    high = random.uniform(4000, 7500) if random.random() < 0.1 else RATE
    if random.random() < severity.narrow_share:
        high = random.uniform(3300, 4000)
    steep = random.uniform(24, 80)
    return np.asarray(((1 + (low / (_HERTZ + 1)) ** 8) * (1 + (_HERTZ / high) ** steep)) ** -0.5)


def _with_gains(gains: Floats) -> Samples:
    """A short filter with these gains."""
    return (np.roll(fft.irfft(gains), 256)[:512] * np.hanning(512)).astype(np.float32)


def _room(severity: Severity, random: Generator) -> Samples:
    reverberation_time = random.uniform(0.1, 1)
    direct_over_echo = random.uniform(severity.weakest_direct_sound, 15)
    decay = 10 ** (-3 * np.arange(_RESPONSE) / RATE / reverberation_time)
    response = random.standard_normal(_RESPONSE) * decay
    response[: random.integers(8, 100)] = 0
    response *= 10 ** (-direct_over_echo / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)
