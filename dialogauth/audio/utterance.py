"""The program's one audio type."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dialogauth.audio.reduction import BLOCK_SIZE, extract, liveliest_channel
from dialogauth.audio.reduction import Samples as Samples
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import HIGHEST_RATE, LOWEST_RATE

RATE = 16_000
LONGEST_RECORDING: Seconds = 601
"""Ten minutes, and the little that a codec pads them by."""
MOST_CHANNELS = 64

_MOST_ROWS_AS_CHANNELS = 8
"""More rows than this are likelier to be blocks that were never joined."""
_SHAPES = "(frames,), (frames, channels) or (channels, frames)"


@dataclass(frozen=True, eq=False)
class Utterance:
    """Mono sound at 16 kHz, with full scale at 1."""

    samples: Samples = field(repr=False)
    clipped: float = 0.0
    """The share of samples pinned at the peak, counted before resampling rounds them off."""
    dropout: bool = False
    """Whether the device lost sound that may have been part of the speech."""

    @property
    def seconds(self) -> Seconds:
        return len(self.samples) / RATE

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: float) -> Self:
        """Take floats or PCM integers, shaped (frames,), (frames, channels) or (channels, frames).

        Lists and wide integers are read as the narrowest PCM, from 16 bits up, that holds them.
        """
        sound, rate = as_frames(samples), require_rate(rate)
        require_length(len(sound) / rate)
        if not sound.size:
            return cls(np.zeros(0, np.float32))
        return cls(*extract(in_blocks(sound), liveliest_channel(in_blocks(sound)), rate, RATE))


def require_rate(rate: float) -> float:
    if not isinstance(rate, int | float | np.integer | np.floating):
        raise BadInput(f"The sample rate must be a number of hertz, not {type(rate).__name__}.")
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise BadInput(
            f"A sample rate of {rate} Hz cannot be used. "
            f"It must be from {LOWEST_RATE:,} to {HIGHEST_RATE:,} Hz."
        )
    return float(rate)


def require_length(seconds: Seconds) -> None:
    if seconds > LONGEST_RECORDING:
        raise BadInput(
            f"The recording is longer than the limit of {LONGEST_RECORDING // 60} minutes. "
            "Cut it shorter."
        )


def as_frames(samples: ArrayLike) -> NDArray[Any]:
    """Give an array shaped (frames, channels)."""
    raw = samples.format == "B" if isinstance(samples, memoryview) else False
    if raw or isinstance(samples, bytes | bytearray):
        raise BadInput("Bytes do not say what PCM they hold. Pass `np.frombuffer(data, np.int16)`.")
    try:
        sound = np.asarray(samples)
    except ValueError:
        raise BadInput(f"The rows of samples differ in length. Shape them {_SHAPES}.") from None
    if sound.dtype.kind not in "fiu":
        raise BadInput(f"Samples must be floats or PCM integers, not {sound.dtype.name}.")
    if sound.ndim == 1:
        return sound[:, None]
    if sound.ndim == 2 and len(sound) <= _MOST_ROWS_AS_CHANNELS and len(sound) < sound.shape[1]:
        return sound.T
    if sound.ndim != 2 or sound.shape[1] > MOST_CHANNELS:
        raise BadInput(
            f"Samples shaped {sound.shape} cannot be read. "
            f"Join any blocks end to end, and shape them {_SHAPES}."
        )
    return sound


def in_blocks(sound: NDArray[Any]) -> Iterator[Samples]:
    kind, step = sound.dtype.kind, BLOCK_SIZE // sound.shape[1]
    full_scale = np.float32(1 if kind == "f" else 2.0 ** (bit_depth(sound) - 1))
    for start in range(0, len(sound), step):
        yield sound[start : start + step].astype(np.float32) / full_scale - np.float32(kind == "u")


def bit_depth(pcm: NDArray[Any]) -> int:
    if pcm.itemsize <= 2:
        return 8 * pcm.itemsize
    # Less one, since rounding a full-scale sample overshoots by that.
    largest = max(int(pcm.max()), -int(pcm.min())) - 1
    needed = largest.bit_length() + (pcm.dtype.kind == "i")
    return next(depth for depth in (16, 24, 32, 64) if needed <= depth)
