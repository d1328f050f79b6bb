"""What every way of recognising a speaker offers."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.quality import Speech

Model = TypeVar("Model")
Observation = TypeVar("Observation")


class Scorer(Protocol[Model, Observation]):
    def enrol(self, speeches: Sequence[Speech]) -> Model: ...

    def observe(self, speech: Speech) -> Observation:
        """Do the work on one answer that does not depend on who is claimed."""

    def score(self, models: Sequence[Model], answers: Sequence[Observation]) -> NDArray[np.float64]:
        """Score the answers of one sitting, pooled, against each model. Higher is more alike."""
