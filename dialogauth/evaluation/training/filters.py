"""The filters that simulate rooms, microphones and telephone lines."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from dialogauth.audio.quality import Decibels
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.voice.features import Band
from dialogauth.voice.gmm import Floats

_RESPONSE = 8192
HERTZ = np.fft.rfftfreq(_RESPONSE, 1 / RATE)
"""The frequencies at which gains are given."""
_RIPPLES = np.arange(1, 25)
_PITCH = np.log1p(HERTZ / 300) / np.log1p(HERTZ[-1] / 300)
_RIPPLE_SHAPES = np.cos(np.pi * np.outer(_RIPPLES, _PITCH)) / _RIPPLES[:, None]
_DIRECT = RATE // 400
"""The direct sound is what arrives within 2.5 ms of the peak."""
_MU = 255


def convolve(samples: Samples, response: Samples) -> Samples:
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    product = fft.rfft(samples, size) * fft.rfft(response, size)
    return np.asarray(fft.irfft(product, size)[: len(samples)], np.float32)


def with_gains(gains: NDArray[np.floating]) -> Samples:
    """A short filter with these gains."""
    return (np.roll(fft.irfft(gains), 256)[:512] * np.hanning(512)).astype(np.float32)


def colour(random: Generator, spread: Decibels) -> Floats:
    """Gains that wander smoothly along the spectrum."""
    return np.asarray(10 ** (random.normal(0, spread, len(_RIPPLES)) @ _RIPPLE_SHAPES / 20))


def band_gains(band: Band, steepness: float = 48) -> Floats:
    low, high = band
    return np.asarray(((1 + (low / (HERTZ + 1)) ** 8) * (1 + (HERTZ / high) ** steepness)) ** -0.5)


def draw_room(random: Generator) -> Samples:
    """An impulse response: a few early reflections, then a tail whose treble dies first."""
    time = np.arange(_RESPONSE) / RATE
    decay = 10 ** (-3 * time / random.uniform(0.15, 1))
    tail = random.standard_normal(_RESPONSE).astype(np.float32)
    dull = convolve(tail, with_gains(colour(random, 3) / (1 + HERTZ / random.uniform(1000, 8000))))
    response = decay * (dull / dull.std() + tail * decay)
    early = random.integers(_DIRECT, RATE // 25, random.integers(0, 12))
    response[early] += random.normal(0, 15, len(early))
    response[: random.integers(_DIRECT, 4 * _DIRECT)] = 0
    response[0] = 2 * np.abs(response).max()
    return np.asarray(response, np.float32)


def at_distance(room: Samples, direct_over_echo: Decibels) -> Samples:
    """Rescale a room's echo to this direct-to-reverberant ratio."""
    peak = int(np.abs(room).argmax())
    direct, echo = room[max(peak - _DIRECT, 0) : peak + _DIRECT], room[peak + _DIRECT :]
    gain = np.linalg.norm(direct) / (np.linalg.norm(echo) + 1e-9) * 10 ** (-direct_over_echo / 20)
    return np.concatenate([direct, gain * echo], dtype=np.float32)


def mu_law(samples: Samples) -> Samples:
    """The eight-bit rounding of a telephone line."""
    levels = np.round(127 * np.log1p(_MU * np.abs(samples)) / np.log1p(_MU)) / 127
    return np.asarray(np.copysign(np.expm1(levels * np.log1p(_MU)) / _MU, samples), np.float32)
