"""A summary of the silence that Whisper expects after speech.

Whisper was trained on 30 s windows. Given less, it mishears and repeats itself, since it cannot
attend to the silence that would fill the window. That silence is much the same after any answer,
so it is encoded once, and each attention head keeps a few weighted keys and values in its place.
"""

from dataclasses import dataclass

import numpy as np

from dialogauth.answers.asr.graph import Floats

_FIRST_POSITION = 200
"""The frame four seconds in, where a usual answer has ended."""
_CLUSTERS = 24
_ROUNDS = 5


@dataclass(frozen=True)
class Silence:
    """What one attention layer sees. Shapes are as in the network: (1, heads, rows, columns)."""

    keys: Floats
    values: Floats
    log_counts: Floats
    """Added to the scores, so that each key draws as much attention as the many it stands for."""


def summarise(keys: Floats, values: Floats) -> Silence:
    """Cluster the keys of every head at once, by k-means."""
    keys, values = keys[:, :, _FIRST_POSITION:], values[:, :, _FIRST_POSITION:]
    centres = keys[:, :, np.linspace(0, keys.shape[2] - 1, _CLUSTERS).astype(int)]
    for _ in range(_ROUNDS):
        closeness = centres @ keys.mT - np.sum(centres**2, axis=3, keepdims=True) / 2
        nearest = closeness.argmax(axis=2, keepdims=True)
        members = (nearest == np.arange(_CLUSTERS)[:, None]).astype(np.float32)
        counts = members.sum(axis=3, keepdims=True) + 1e-6
        centres = members @ keys / counts
    return Silence(centres, members @ values / counts, np.log(counts))
