"""What an engine keeps of a person's enrolment, and of one answer."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self
from zipfile import BadZipFile

import numpy as np

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import Seconds
from dialogauth.voice.gmm import Floats


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vectors: tuple[Floats, ...] = field(repr=False)
    """A supervector for each view, then the embedding if the engine makes one."""
    acoustics: Floats
    seconds: Seconds

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        halved = [vector.astype(np.float16) for vector in self.vectors]
        np.savez(buffer, self.acoustics, self.seconds, *halved)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            arrays = np.lib.npyio.NpzFile(io.BytesIO(data)).values()
            acoustics, seconds, *vectors = (array.astype(np.float32) for array in arrays)
        except (BadZipFile, ValueError):
            raise Unavailable("A voiceprint is damaged. Run `dialogauth users rebuild`.") from None
        return cls(tuple(vectors), acoustics, float(seconds))


@dataclass(frozen=True, eq=False)
class Observation:
    vectors: tuple[Floats, ...] = field(repr=False)
    """As in a voiceprint."""
    cohort_scores: tuple[Floats, ...] = field(repr=False)
    """For each view."""
    acoustics: Floats
    seconds: Seconds

    @classmethod
    def pool(cls, answers: Sequence[Self]) -> Self:
        """Join the answers of one sitting. Scores are linear, so the cohort's simply add up."""
        seconds = [answer.seconds for answer in answers]
        vectors = zip(*(answer.vectors for answer in answers), strict=True)
        cohort_scores = zip(*(answer.cohort_scores for answer in answers), strict=True)
        return cls(
            tuple(add_up(each, seconds) for each in vectors),
            tuple(add_up(each, seconds) for each in cohort_scores),
            np.average([answer.acoustics for answer in answers], axis=0, weights=seconds),
            sum(seconds),
        )


def add_up(vectors: Sequence[Floats] | Floats, seconds: Sequence[Seconds]) -> Floats:
    """Sum vectors of unit length, trusting those from more speech more."""
    return np.asarray(np.sqrt(seconds, dtype=np.float32) @ np.array(vectors))
