"""The GMM-UBM scorer: supervectors of two bands, with NAP and adaptive T-norm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialogauth.domain.evidence import Seconds
from dialogauth.voice import acoustics
from dialogauth.voice.scorer import Column, Segment
from dialogauth.voice.supervector import total
from dialogauth.voice.trained import Background
from dialogauth.voice.voiceprint import Observation, Vectors, Voiceprint

_NARROW_SHARE = 0.2
"""The narrow view's share of the score, when both sides have the whole band."""
_NARROW_SCALE = 0.85
"""Impostors score higher in the narrow view; this brings the two tails level."""


def cohort_key(view: str) -> str:
    """Names an observation's scores against a view's cohort."""
    return f"{view} cohort"


@dataclass(frozen=True, eq=False)
class GmmScorer:
    background: Background
    half_reliable: Seconds = 8

    @property
    def digest(self) -> str:
        return self.background.digest

    def enrol(self, segments: Sequence[Segment]) -> Vectors:
        vectors = {}
        for name, view in self.background.views.items():
            statistics = total(view.extractor.statistics(each.spectra) for each in segments)
            vectors[name] = view.nap.remove(view.extractor.speaker_vector(statistics))
        return vectors

    def observe(self, segment: Segment) -> Vectors:
        vectors = {}
        for name, view in self.background.views.items():
            statistics = view.extractor.statistics(segment.spectra)
            vectors[name] = view.nap.remove(view.extractor.answer_vector(statistics))
            vectors[cohort_key(name)] = view.cohort.scores(vectors[name])
        return vectors

    def score(self, voiceprints: Sequence[Voiceprint], pooled: Observation) -> Column:
        wide, narrow = (self._normalised(view, voiceprints, pooled) for view in ("wide", "narrow"))
        enrolled = acoustics.degradations(np.array([each.acoustics for each in voiceprints]))
        answered = acoustics.degradations(pooled.acoustics)
        # Where either side lacks the upper band, only the lower one says anything.
        narrowness = np.maximum(enrolled, answered)[:, acoustics.NARROW]
        share = np.maximum(narrowness, _NARROW_SHARE)
        return np.asarray(wide + share * (_NARROW_SCALE * narrow - wide))

    def _normalised(
        self, view: str, voiceprints: Sequence[Voiceprint], pooled: Observation
    ) -> Column:
        products = np.array([each.vectors[view] @ pooled.vectors[view] for each in voiceprints])
        cohort = self.background.views[view].cohort
        return np.asarray(cohort.normalise(products, pooled.vectors[cohort_key(view)]))
