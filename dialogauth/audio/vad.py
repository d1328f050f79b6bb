"""Telling speech from other sound, with Silero VAD (MIT; see silero_vad.LICENSE)."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dialogauth.audio.onnx_runtime import OnnxSession, open_session
from dialogauth.audio.utterance import Samples

WINDOW = 512
"""Samples to each decision: 32 ms."""
_CONTEXT = 64
_WINDOWS_AT_ONCE = 1024


@cache
def _network() -> OnnxSession:
    return open_session(Path(__file__).with_name("silero_vad.onnx"))


class VoiceActivityDetector:
    """Follows one stream of sound, fed in pieces of any size."""

    def __init__(self) -> None:
        self._unread = np.zeros(_CONTEXT, np.float32)
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)

    def feed(self, samples: Samples) -> NDArray[np.float32]:
        """Give the probability of speech in each window that these samples complete."""
        sound = np.concatenate([self._unread, samples])
        count = (len(sound) - _CONTEXT) // WINDOW
        self._unread = sound[count * WINDOW :]
        probabilities = np.empty(count, np.float32)
        for first in range(0, count, _WINDOWS_AT_ONCE):
            span = slice(first, first + _WINDOWS_AT_ONCE)
            windows = sliding_window_view(sound, _CONTEXT + WINDOW)[::WINDOW][span]
            probabilities[span], self._hidden, self._cell = _network().run(
                None, {"input": windows.copy(), "h": self._hidden, "c": self._cell}
            )
        return probabilities
