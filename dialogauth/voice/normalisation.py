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
        return self.split(vectors)[0]

    def split(self, vectors: Floats) -> tuple[Floats, Floats]:
        """What is left, at unit length, and how far the vectors went in each direction."""
        nuisance: Floats = vectors @ self.directions.T
        unwanted = (nuisance * self.removed) @ self.directions
        return unit(np.asarray(vectors - unwanted, np.float32)), nuisance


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


def nearest(cohort_scores: Floats) -> Floats:
    """Adaptive T-norm: the nearest members stand for the speech's language, sex and channel."""
    return np.sort(cohort_scores)[-round(_NEAREST_SHARE * len(cohort_scores)) :]


@dataclass(frozen=True, eq=False)
class ViewModel:
    """Everything that is trained for one view."""

    extractor: Extractor
    nap: NAP
    cohort: Cohort
