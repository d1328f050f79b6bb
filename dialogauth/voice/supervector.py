"""GMM supervectors: the MAP-adapted shift of each component's mean from the UBM's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.features import Frames, cosine_basis, mel_bank, with_deltas
from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.transients import erode, steadiness
from dialogauth.voice.views import View

# MAP relevance factors: the number of frames that weigh as much as the UBM does.
_SPEAKER_RELEVANCE = 6
_ANSWER_RELEVANCE = 4
_COMPRESSION = 0.7
"""Power-law compression, so that a few large shifts, mostly the channel's, do not dominate."""


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


class Statistics(NamedTuple):
    counts: Floats
    """Zeroth-order Baum-Welch statistics, shaped (components, 1)."""
    sums: Floats
    """First-order statistics of the speaker features, shaped (components, dimensions)."""


def total(statistics: Iterable[Statistics]) -> Statistics:
    return Statistics(*(np.sum(parts, axis=0) for parts in zip(*statistics, strict=True)))


@dataclass(frozen=True, eq=False)
class Extractor:
    """A UBM that aligns frames on one set of features, and adapts the means of another.

    Aligned on the speaker features, frames would cluster by voice and microphone instead of by
    phone, and one person's vowel would fall to another component on another day.
    """

    view: View
    ubm: Gmm
    means: Floats
    """Each component's mean of the speaker features."""
    whiteners: Floats
    """A matrix for each component that whitens its speaker features."""

    def statistics(self, spectra: Frames) -> Statistics:
        return self._aligned(spectra)[1]

    def whole_and_steady(self, spectra: Frames) -> tuple[Statistics, Statistics]:
        """The second leaves transients out, band by band, so it is gathered before the DCT."""
        posteriors, whole = self._aligned(spectra)
        log_mel = np.log(spectra @ mel_bank(self.view.filters, self.view.band))
        mask, sums = steadiness(log_mel), []
        streams = np.hsplit(with_deltas(log_mel - log_mel.mean(axis=0)), 3)
        for order, (stream, (means, basis)) in enumerate(zip(streams, self._in_mel, strict=True)):
            # A delta reaches into the frames beside a transient.
            kept = erode(mask, 2 * order + 1)
            counts = posteriors @ kept
            shifts = posteriors @ (kept * stream) - counts * means
            sums.append((shifts - counts * shifts.sum(axis=0) / (counts.sum(axis=0) + 1)) @ basis)
        counts = posteriors @ mask.mean(axis=1, keepdims=True)
        return whole, Statistics(counts, np.hstack(sums) + counts * self.means)

    def speaker_vector(self, statistics: Statistics) -> Floats:
        """The shift of the MAP-adapted means, scaled by the root of each component's weight."""
        weights = np.sqrt(self.ubm.weights[:, None])
        return self._vector(statistics, weights / (statistics.counts + _SPEAKER_RELEVANCE))

    def answer_vector(self, statistics: Statistics) -> Floats:
        """An answer holds only some phones, so each component is weighted by its frame count."""
        weights = self.ubm.weights[:, None] ** 0.25
        return self._vector(statistics, weights / np.sqrt(statistics.counts + _ANSWER_RELEVANCE))

    def _aligned(self, spectra: Frames) -> tuple[Floats, Statistics]:
        alignment_features, speaker_features = self.view.features(spectra)
        posteriors = self.ubm.posteriors(alignment_features)
        counts = posteriors.sum(axis=1, keepdims=True)
        return posteriors, Statistics(counts, posteriors @ speaker_features)

    @cached_property
    def _in_mel(self) -> list[tuple[Floats, Floats]]:
        """For cepstra and each order of deltas: the means in mel bands, and the DCT back."""
        view, basis = self.view, cosine_basis(self.view.filters)
        parts = np.hsplit(self.means, np.cumsum([view.cepstra, view.deltas]))
        inverse = np.linalg.inv(basis)
        return [(part @ inverse[: part.shape[1]], basis[:, : part.shape[1]]) for part in parts]

    def _vector(self, statistics: Statistics, weights: NDArray[np.floating]) -> Floats:
        shifts = statistics.sums - statistics.counts * self.means
        # Cepstral mean normalisation depends on the words said; removing the mean shift does not.
        shifts -= statistics.counts * shifts.sum(axis=0) / (statistics.counts.sum() + 1e-6)
        vector = ((weights * shifts)[:, None] @ self.whiteners).ravel()
        return unit(np.copysign(np.abs(vector) ** _COMPRESSION, vector))
