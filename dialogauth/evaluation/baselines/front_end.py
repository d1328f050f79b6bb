"""The papers' 39 features: 12 cepstra and the energy, with two orders of deltas."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dialogauth.audio.utterance import Samples
from dialogauth.voice.features import (
    FULL_BAND,
    Band,
    Frames,
    log_energy,
    lpcc,
    mfcc,
    power_spectra,
    with_deltas,
)

_CEPSTRA = 12
_PREDICTOR_ORDER = 14
_MEL_FILTERS = 20


@dataclass(frozen=True)
class FrontEnd:
    cepstra: Literal["lpcc", "mfcc"]
    band: Band = FULL_BAND
    window_milliseconds: float = 25.6

    def frames(self, samples: Samples) -> Frames:
        spectra = power_spectra(samples, self.window_milliseconds)
        cepstra = (
            lpcc(spectra, _CEPSTRA, _PREDICTOR_ORDER, self.band)
            if self.cepstra == "lpcc"
            else mfcc(spectra, _CEPSTRA, _MEL_FILTERS, self.band)
        )
        energy = log_energy(spectra, self.band)
        return with_deltas(np.column_stack([cepstra, energy - energy.max() + 1]))
