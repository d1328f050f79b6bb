"""Channel compensation (NAP) and score normalisation (adaptive T-norm) for supervectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.gmm import Floats
from dialogauth.voice.supervector import Extractor, unit

_NEAREST_SHARE = 0.4
_ROWS_IN_CACHE = 8


@dataclass(frozen=True, eq=False)
class NAP:
    """Nuisance attribute projection: shrink the directions in which one speaker's clips differ."""

    directions: Floats
    """Orthonormal rows."""
    removed: Floats
    """The share of each direction that is taken out."""

    def remove(self, vectors: Floats) -> Floats:
        unwanted: Floats = (vectors @ self.directions.T * self.removed) @ self.directions
        return unit(np.asarray(vectors - unwanted, np.float32))


@dataclass(frozen=True, eq=False)
class Cohort:
    """Background speakers' vectors, which show how high an impostor scores on a given answer."""

    members: NDArray[np.int8]
    step: float
    """The quantisation step of `members`."""

    def scores(self, vector: Floats) -> Floats:
        # Widening a few rows at a time is as fast as keeping floats, in a quarter of the memory.
        starts = range(0, len(self.members), _ROWS_IN_CACHE)
        blocks = (self.members[at : at + _ROWS_IN_CACHE].astype(np.float32) for at in starts)
        return np.concatenate([block @ vector for block in blocks]) * self.step

    def normalise(self, scores: Floats, cohort_scores: Floats) -> Floats:
        """Adaptive T-norm: the nearest members stand for the answer's language, sex and channel."""
        nearest = np.sort(cohort_scores)[-round(_NEAREST_SHARE * len(cohort_scores)) :]
        return np.asarray((scores - nearest.mean()) / max(nearest.std(), 1e-9))


@dataclass(frozen=True, eq=False)
class ViewModel:
    """Everything that is trained for one view."""

    extractor: Extractor
    nap: NAP
    cohort: Cohort
