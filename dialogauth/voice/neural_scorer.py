"""The neural scorer: the cosine of CAM++ embeddings, whitened by how one voice varies (WCCN)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.calibration import Comparisons
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.gmm import Floats
from dialogauth.voice.scorer import Segment
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import EmbeddingSpace
from dialogauth.voice.voiceprint import Vectors, average

_UNIT = 0.2
"""A cosine. This brings the score near the size of the GMM's."""
_NEAREST = 50
_SAME_VOICE = 0.25
"""A cosine."""


@dataclass(frozen=True, eq=False)
class NeuralScorer:
    embedder: Embedder
    space: EmbeddingSpace

    @property
    def digest(self) -> str:
        return self.space.digest

    def enrol(self, segments: Sequence[Segment]) -> Vectors:
        return average([*map(self.observe, segments)], [each.speech.seconds for each in segments])

    def observe(self, segment: Segment) -> Vectors:
        embedding = self.embedder.embed(segment.speech.samples)
        return {"embedding": embedding, "whitened": self.space.whiten(embedding)}

    def compare(self, enrolled: Vectors, answered: Vectors) -> Comparisons:
        voices = unit(enrolled["whitened"]), unit(answered["whitened"])
        change = unit(enrolled["embedding"]) - unit(answered["embedding"])
        cues = {
            "enrolled neighbours": self._closeness(voices[0]),
            "answered neighbours": self._closeness(voices[1]),
            "channel change": np.linalg.norm(change @ self.space.channels.T, axis=1),
        }
        return Comparisons.of({"embedding": np.vecdot(*voices) / _UNIT}, cues)

    def _closeness(self, voices: Floats) -> Floats:
        """Where many of the cohort lie near, a high score says less."""
        return np.asarray(np.sort(voices @ self.space.cohort.T)[..., -_NEAREST:].mean(axis=-1))


def same_voice(parts: Sequence[Vectors]) -> NDArray[np.bool_]:
    """For each two parts of one recording. Without embeddings, none is known to be."""
    if "whitened" not in parts[0]:
        return np.zeros((len(parts), len(parts)), bool)
    voices = unit(np.array([part["whitened"] for part in parts]))
    return np.asarray(voices @ voices.T > _SAME_VOICE)
