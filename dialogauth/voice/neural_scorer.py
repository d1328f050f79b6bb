"""The neural scorer: the cosine of CAM++ embeddings, centred and lightly whitened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialogauth.domain.evidence import Seconds
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.scorer import Column, Segment
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import EmbeddingSpace
from dialogauth.voice.voiceprint import Observation, Vectors, Voiceprint, add_up


@dataclass(frozen=True, eq=False)
class NeuralScorer:
    embedder: Embedder
    space: EmbeddingSpace
    half_reliable: Seconds = 1.5

    @property
    def digest(self) -> str:
        return self.space.digest

    def enrol(self, segments: Sequence[Segment]) -> Vectors:
        embeddings = np.array([self.embedder.embed(each.speech.samples) for each in segments])
        cleaned = self.space.nap.remove(embeddings - self.space.centre)
        return {"embedding": unit(add_up(cleaned, [each.speech.seconds for each in segments]))}

    def observe(self, segment: Segment) -> Vectors:
        return self.enrol([segment])

    def score(self, voiceprints: Sequence[Voiceprint], pooled: Observation) -> Column:
        answers = pooled.vectors["embedding"]
        products = np.array([each.vectors["embedding"] @ answers for each in voiceprints])
        return np.asarray(products / np.linalg.norm(answers), np.float64)
