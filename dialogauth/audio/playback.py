"""Playing a recording, or the tone that marks when the microphone listens."""

import subprocess
import time
from contextlib import suppress

import numpy as np
import soxr

from dialogauth.audio.sound_process import ChildReply, Launch, SoundProcess
from dialogauth.audio.utterance import RATE, Utterance

_PEAK = 0.7
_TONE_HERTZ, _TONE_SECONDS = 880, 0.12
_SLACK = 3
"""Seconds past its length after which a playback counts as frozen."""


def tone() -> Utterance:
    times = np.arange(int(_TONE_SECONDS * RATE)) / RATE
    return Utterance(
        (np.sin(2 * np.pi * _TONE_HERTZ * times) * np.hanning(len(times))).astype(np.float32)
    )


class _Output(ChildReply):
    rate: int


class Playback(SoundProcess):
    """Sounds until it ends or its `with` block is left."""

    def __init__(self, launch: Launch = subprocess.Popen) -> None:
        super().__init__("play", launch=launch)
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
