"""From speech to one long vector: how each of a GMM's sounds differs from everybody's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.views import View

# The frames of a sound that weigh as much as the background model does.
_SPEAKER_RELEVANCE = 6
_ANSWER_RELEVANCE = 4
_COMPRESSION = 0.7
"""Keeps a few large shifts, which are mostly the channel's, from outvoting the many small."""


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


class Statistics(NamedTuple):
    counts: Floats
    """The frames that each component takes, shaped (components, 1)."""
    sums: Floats
    """Of those frames' detail, shaped (components, dimensions)."""


def total(statistics: Iterable[Statistics]) -> Statistics:
    return Statistics(*(np.sum(parts, axis=0) for parts in zip(*statistics, strict=True)))


@dataclass(frozen=True, eq=False)
class Extractor:
    """A background model that sorts frames by their outline, and adapts the mean of their detail.

    Sorted by their detail, frames would gather by voice and microphone instead of by sound, and
    one person's vowel would fall to another component on another day.
    """

    view: View
    ubm: Gmm
    means: Floats
    """Of each component's detail."""
    whiteners: Floats
    """A matrix for each component that makes its detail uncorrelated."""

    def statistics(self, spectra: Frames) -> Statistics:
        alignment_features, speaker_features = self.view.features(spectra)
        posteriors = self.ubm.posteriors(alignment_features)
        return Statistics(posteriors.sum(axis=1, keepdims=True), posteriors @ speaker_features)

    def speaker_vector(self, statistics: Statistics) -> Floats:
        """The shift of the MAP-adapted means, each counting by how common its sound is."""
        weights = np.sqrt(self.ubm.weights[:, None])
        return self._vector(statistics, weights / (statistics.counts + _SPEAKER_RELEVANCE))

    def answer_vector(self, statistics: Statistics) -> Floats:
        """An answer holds only some of the sounds, so each counts by how much of it was heard."""
        weights = self.ubm.weights[:, None] ** 0.25
        return self._vector(statistics, weights / np.sqrt(statistics.counts + _ANSWER_RELEVANCE))

    def _vector(self, statistics: Statistics, weights: NDArray[np.floating]) -> Floats:
        shifts = statistics.sums - statistics.counts * self.means
        # The mean that was taken off for the microphone also depended on the words; this does not.
        shifts -= statistics.counts * shifts.sum(axis=0) / statistics.counts.sum()
        vector = ((weights * shifts)[:, None] @ self.whiteners).ravel()
        return unit(np.copysign(np.abs(vector) ** _COMPRESSION, vector))
