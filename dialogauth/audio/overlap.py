"""Detecting two people who talk at once, with pyannote (MIT; see pyannote_segmentation.LICENSE)."""

from functools import cache
from pathlib import Path

import numpy as np

from dialogauth.audio.onnx_runtime import OnnxSession, open_session
from dialogauth.audio.utterance import RATE, Samples

_MOST_OVERLAP = 0.15
"""As a share of the speech. Talk in the background of an office seldom reaches it."""
_ALONE, _TOGETHER = slice(1, 4), slice(4, 7)
"""The model's classes after silence: each of three speakers, and each pair of them."""


@cache
def _network() -> OnnxSession:
    return open_session(Path(__file__).with_name("pyannote_segmentation.onnx"))


def is_talked_over(samples: Samples) -> bool:
    (log_probs,) = _network().run(None, {"input_values": np.pad(samples, RATE // 4)[None, None]})
    frames = np.exp(log_probs[0]).sum(axis=0)
    alone, together = frames[_ALONE].sum(), frames[_TOGETHER].sum()
    return not together < _MOST_OVERLAP * (alone + together)
