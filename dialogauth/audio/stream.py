"""Cutting a live stream into steps of one size, so that nothing depends on how it arrives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dialogauth.audio.endpoint import STEP
from dialogauth.audio.reduction import liveliest_channel
from dialogauth.audio.utterance import Samples, as_frames, bit_depth, in_blocks, require_rate
from dialogauth.domain.errors import BadInput

_NARROWEST = 16
_STEREO = 2


class Stream:
    """Takes blocks of any size, in any form that `Utterance.from_samples` takes."""

    def __init__(self) -> None:
        self.rate = 0.0
        self.channels = 0
        self.full_scale = 1.0
        """A quiet block of wide integers looks like 16-bit PCM. So all are scaled as if they were,
        and this follows the widest so far."""
        self._channels_first = False
        self._unread: Samples | None = None

    def steps(self, samples: ArrayLike, rate: float) -> Iterator[bytes]:
        """Give the steps that a block completes, as interleaved float32.

        A bad block is refused whole, and changes nothing.
        """
        (sound, channels_first), rate = self._as_frames(samples), require_rate(rate)
        if not sound.size:
            return
        if self.channels and (rate, sound.shape[1]) != (self.rate, self.channels):
            raise BadInput(
                f"The stream changed from {self.channels} channel(s) at {self.rate:g} Hz to "
                f"{sound.shape[1]} at {rate:g} Hz. Keep one form until the answer has been taken."
            )
        liveliest_channel(in_blocks(sound))  # Refuses samples that are not finite.
        self.rate, self.channels, self._channels_first = rate, sound.shape[1], channels_first
        scale = 1.0
        if sound.dtype.kind == "i" and sound.itemsize > 2:
            scale = 2.0 ** (bit_depth(sound) - _NARROWEST)
        self.full_scale = max(scale, self.full_scale)
        size = round(STEP * rate)
        for block in in_blocks(sound):
            unread = block[:0] if self._unread is None else self._unread
            frames = np.concatenate([unread, block * np.float32(scale)])
            whole = len(frames) - len(frames) % size
            self._unread = frames[whole:].copy()
            yield from (frames[at : at + size].tobytes() for at in range(0, whole, size))

    def _as_frames(self, samples: ArrayLike) -> tuple[NDArray[Any], bool]:
        """A block of a few frames could lie either way, so it is read as the stream has been."""
        sound = as_frames(samples)
        if np.ndim(samples) == 1:
            return sound, False
        given = np.asarray(samples)
        rows, columns = given.shape
        if not self.channels:
            turned = sound.shape != given.shape and columns > _STEREO
        elif rows == columns:
            turned = self._channels_first
        else:
            turned = rows == self.channels or (
                columns != self.channels and sound.shape != given.shape
            )
        return (given.T if turned else given), turned
