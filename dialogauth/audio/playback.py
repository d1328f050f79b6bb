"""Playing a recording back to the person who made it."""

import time
from contextlib import suppress

import numpy as np
import soxr

from dialogauth.audio.sound_process import ChildReply, SoundProcess
from dialogauth.audio.utterance import RATE, Utterance

_PEAK = 0.7
_SLACK = 3
"""Seconds past its length after which a playback counts as frozen."""


class _Output(ChildReply):
    rate: int


class Playback(SoundProcess):
    """Sounds until it ends or its `with` block is left."""

    def __init__(self) -> None:
        super().__init__("play")
        self._deadline = 0.0

    def start(self, utterance: Utterance) -> None:
        sound = soxr.resample(utterance.samples, RATE, self._reply(_Output).rate)
        sound *= _PEAK / np.abs(sound).max(initial=0.01)
        with suppress(BrokenPipeError), self._input:
            self._input.write(sound.tobytes())
        self._deadline = time.monotonic() + utterance.seconds + _SLACK

    @property
    def playing(self) -> bool:
        return self._child.poll() is None and time.monotonic() < self._deadline
