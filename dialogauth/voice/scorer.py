"""What a speaker model offers an engine. Another model is one more module that implements it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.quality import Speech
from dialogauth.domain.evidence import Seconds
from dialogauth.voice.features import Frames
from dialogauth.voice.voiceprint import Observation, Vectors, Voiceprint

Column = NDArray[np.float64]
"""One number for each trial."""


class Segment(NamedTuple):
    """One recording's speech, and the power spectra of its audible frames."""

    speech: Speech
    spectra: Frames


class Scorer(Protocol):
    """Its vectors' names must differ from every other scorer's."""

    @property
    def digest(self) -> str:
        """Names the trained models, which stored voiceprints must have been made with."""

    @property
    def half_reliable(self) -> Seconds:
        """The speech, on each side, at which an owner's score reaches half of its full size."""

    def enrol(self, segments: Sequence[Segment]) -> Vectors: ...

    def observe(self, segment: Segment) -> Vectors:
        """The work on one answer that is the same for any claimed speaker. Pooled by adding."""

    def score(self, voiceprints: Sequence[Voiceprint], pooled: Observation) -> Column:
        """Higher is more alike."""
