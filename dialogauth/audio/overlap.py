"""Detecting a second speaker, with pyannote (MIT; see pyannote_segmentation.LICENSE)."""

from functools import cache
from pathlib import Path

import numpy as np

from dialogauth.audio.onnx_runtime import OnnxSession, open_session
from dialogauth.audio.utterance import RATE, Samples

_MOST_OVERLAP, _MOST_OTHERS = 0.15, 0.25
"""As shares of the speech. Talk in the background of an office seldom reaches them."""
_ALONE, _TOGETHER = slice(1, 4), slice(4, 7)
"""The model's classes after silence: each of three speakers, and each pair of them."""


@cache
def _network() -> OnnxSession:
    return open_session(Path(__file__).with_name("pyannote_segmentation.onnx"))


def has_second_speaker(samples: Samples) -> bool:
    (log_probs,) = _network().run(None, {"input_values": np.pad(samples, RATE // 4)[None, None]})
    frames = np.exp(log_probs[0]).sum(axis=0)
    shares = frames / frames[1:].sum()
    overlap, others = shares[_TOGETHER].sum(), 1 - shares[_ALONE].max()
    return not (overlap < _MOST_OVERLAP and others < _MOST_OTHERS)
