"""Rules that make one score of several answers' scores."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

RULES: dict[str, Callable[[Scores, Sequence[int]], Scores]] = {
    "mean": lambda scores, lengths: scores.mean(axis=0),
    "weighted": lambda scores, lengths: np.average(scores, axis=0, weights=lengths),
    "median": lambda scores, lengths: np.median(scores, axis=0),
    "max": lambda scores, lengths: scores.max(axis=0),
    "min": lambda scores, lengths: scores.min(axis=0),
}
"""Each takes scores shaped (answers, claimed speakers), and the answers' lengths in frames."""
