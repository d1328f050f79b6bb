"""The one form that sound takes inside the program."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds

RATE = 16_000
LOWEST_RATE = 4_000
LONGEST_RECORDING: Seconds = 601
"""Ten minutes, and the little that a codec pads them by."""
Samples = NDArray[np.float32]

# Real speech touches its peak for a sample or two; a limiter holds it there.
_NEAR_PEAK = 0.995


@dataclass(frozen=True, eq=False)
class Utterance:
    """Mono sound at 16 kHz, with full scale at 1."""

    samples: Samples = field(repr=False)
    clipped: float = 0.0
    """The share of samples pinned at the peak, counted before resampling rounds them off."""

    @property
    def seconds(self) -> Seconds:
        return len(self.samples) / RATE

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: int) -> Self:
        """Take floats or PCM integers, shaped (frames,) or (frames, channels), at any rate."""
        sound = np.asarray(samples)
        if sound.ndim not in (1, 2) or sound.dtype.kind not in "fiu":
            raise BadInput("Samples must be numbers, shaped (frames,) or (frames, channels).")
        if rate < LOWEST_RATE:
            raise BadInput(f"A rate of {rate} Hz is too low for speech.")
        if len(sound) > LONGEST_RECORDING * rate:
            raise BadInput(f"The recording is over the limit of {LONGEST_RECORDING // 60} minutes.")
        if not sound.size:
            return cls(np.zeros(0, np.float32))
        mono = _liveliest_channel(_as_floats(sound).reshape(len(sound), -1))
        size = np.abs(mono)
        clipped = float(np.mean(size > _NEAR_PEAK * size.max()))
        return cls(soxr.resample(mono - mono.mean(), rate, RATE), clipped)


def _as_floats(sound: NDArray[np.generic]) -> Samples:
    floats = sound.astype(np.float32, copy=False)
    if sound.dtype.kind == "f":
        if not np.isfinite(floats).all():
            raise BadInput("The recording holds samples that are not finite numbers.")
        return floats
    full_scale = np.float32(2.0 ** (8 * sound.itemsize - 1))
    return floats / full_scale - np.float32(sound.dtype.kind == "u")


def _liveliest_channel(channels: Samples) -> Samples:
    # Averaging would cancel channels in opposite phase.
    return channels[:, channels.var(axis=0).argmax()]
