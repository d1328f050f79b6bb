"""From an engine's scores to a log-likelihood ratio."""

import msgspec
import numpy as np
from numpy.typing import NDArray


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    weights: tuple[float, ...]
    offset: float

    def ratios(self, comparisons: NDArray[np.float64]) -> NDArray[np.float64]:
        return comparisons @ np.array(self.weights) + self.offset
