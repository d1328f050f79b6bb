"""What a speaker model offers an engine. Another model is one more module that implements it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dialogauth.audio.quality import Speech
from dialogauth.voice.calibration import Comparisons
from dialogauth.voice.features import Frames
from dialogauth.voice.voiceprint import Vectors


class Segment(NamedTuple):
    """One recording's speech, and the power spectra of its audible frames."""

    speech: Speech
    spectra: Frames


class Scorer(Protocol):
    """Its vectors' names must differ from every other scorer's."""

    @property
    def digest(self) -> str:
        """Names the trained models, which stored voiceprints must have been made with."""

    def enrol(self, segments: Sequence[Segment]) -> Vectors: ...

    def observe(self, segment: Segment) -> Vectors:
        """The work on one answer that is the same for any claimed speaker. Answers are averaged."""

    def compare(self, enrolled: Vectors, answered: Vectors) -> Comparisons:
        """`enrolled` has one row to each voiceprint."""
