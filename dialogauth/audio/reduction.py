"""Reducing sound to one channel at one rate, a block at a time.

It takes two passes, since the channel, its offset and its peak are known only at the end.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

from dialogauth.domain.errors import BadInput

Samples = NDArray[np.float32]

BLOCK_SIZE = 2**21
"""Samples held at once, over all channels."""
# Real speech touches its peak for a sample or two; a limiter holds it there.
_NEAR_PEAK = 0.995
_LARGEST = 2.0**64
"""Floats may keep the scale of PCM, but their sums must not overflow."""


@dataclass(frozen=True)
class Channel:
    index: int
    offset: np.float32
    peak: np.float32


def liveliest_channel(blocks: Iterable[Samples]) -> Channel:
    """Choose from blocks shaped (frames, channels). Averaging would cancel opposite phases."""
    sizes, means, powers, peaks = [], [], [], []
    for block in blocks:
        channels = np.ascontiguousarray(block.T)
        peaks.append(np.abs(channels).max(axis=1))
        if not peaks[-1].max() <= _LARGEST:
            raise BadInput("The recording holds samples that are not finite numbers, or are huge.")
        sizes.append(len(block))
        means.append(channels.mean(axis=1))
        powers.append(np.square(channels, dtype=np.float64).mean(axis=1))
    mean = np.average(means, axis=0, weights=sizes)
    index = int(np.argmax(np.average(powers, axis=0, weights=sizes) - mean**2))
    return Channel(index, np.float32(mean[index]), np.max(peaks, axis=0)[index])


def extract(
    blocks: Iterable[Samples], channel: Channel, rate: float, new_rate: int
) -> tuple[Samples, float]:
    """Give the channel at the new rate without its offset, and the share of it that clipped."""
    resampler = soxr.ResampleStream(rate, new_rate, 1)
    # One growing buffer, since many small arrays among the blocks would fragment the heap.
    sound, frames, pinned = bytearray(), 0, 0
    for block in blocks:
        mono = block[:, channel.index]
        frames += len(mono)
        pinned += int(np.count_nonzero(np.abs(mono) > _NEAR_PEAK * channel.peak))
        sound += resampler.resample_chunk(mono - channel.offset).tobytes()
    sound += resampler.resample_chunk(np.zeros(0, np.float32), last=True).tobytes()
    return np.frombuffer(sound, np.float32), pinned / frames
