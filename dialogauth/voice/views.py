"""The GMM engine's two feature sets, or views: the whole band, and the telephone band."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dialogauth.voice.features import Band, Frames, cepstra_with_level, deltas

_ALIGNMENT_FILTERS = 24
_ALIGNMENT_CEPSTRA = 8
_ALIGNMENT_DELTA_REACH = 3


class Features(NamedTuple):
    alignment_features: Frames
    """Low-order cepstra: the spectral envelope, which identifies the phone whoever says it."""
    speaker_features: Frames
    """High-order cepstra, down to the harmonics, which identify the speaker."""


@dataclass(frozen=True)
class View:
    band: Band
    filters: int
    cepstra: int
    deltas: int
    """How many of the cepstra also give deltas."""
    double_deltas: int
    """How many also give double deltas."""

    def features(self, spectra: Frames) -> Features:
        alignment_features = self._cepstra(spectra, _ALIGNMENT_FILTERS, _ALIGNMENT_CEPSTRA)
        speaker_features = self._cepstra(spectra, self.filters, self.cepstra)
        first_order = deltas(speaker_features[:, : self.deltas])
        return Features(
            np.hstack([alignment_features, deltas(alignment_features, _ALIGNMENT_DELTA_REACH)]),
            np.hstack(
                [speaker_features, first_order, deltas(first_order[:, : self.double_deltas])]
            ),
        )

    def _cepstra(self, spectra: Frames, filters: int, count: int) -> Frames:
        cepstra = cepstra_with_level(spectra, count, filters, self.band)
        # Cepstral mean normalisation: a microphone adds one constant to every frame.
        return np.asarray(cepstra - cepstra.mean(axis=0))


VIEWS = {
    "wide": View((40, 7800), filters=90, cepstra=60, deltas=40, double_deltas=28),
    "narrow": View((100, 3600), filters=52, cepstra=40, deltas=24, double_deltas=16),
}
