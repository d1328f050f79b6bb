"""What an engine keeps of a person's enrolment, and of one answer."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self
from zipfile import BadZipFile

import numpy as np

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import Seconds
from dialogauth.voice.gmm import Floats

Vectors = Mapping[str, Floats]
"""By a name that their scorer gives them."""

_FORMAT_1_NAMES = dict(
    zip(
        (f"arr_{index}" for index in range(5)),
        ("acoustics", "seconds", "wide", "narrow", "embedding"),
        strict=True,
    )
)
"""Release 0.1.0 stored the arrays by position."""


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vectors: Vectors = field(repr=False)
    acoustics: Floats
    seconds: Seconds

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        arrays = {name: vector.astype(np.float16) for name, vector in self.vectors.items()}
        np.savez(
            buffer, allow_pickle=False, acoustics=self.acoustics, seconds=self.seconds, **arrays
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            arrays = {
                _FORMAT_1_NAMES.get(name, name): array.astype(np.float32)
                for name, array in np.lib.npyio.NpzFile(io.BytesIO(data)).items()
            }
            acoustics, seconds = arrays.pop("acoustics"), arrays.pop("seconds")
        except (BadZipFile, KeyError, ValueError):
            raise Unavailable("A voiceprint is damaged. Run `dialogauth users rebuild`.") from None
        return cls(arrays, acoustics, float(seconds))


@dataclass(frozen=True, eq=False)
class Observation:
    vectors: Vectors = field(repr=False)
    acoustics: Floats
    seconds: Seconds

    @classmethod
    def pool(cls, answers: Sequence[Self]) -> Self:
        """Pool the answers of one login. Scores are linear, so the cohort's simply add up."""
        seconds = [answer.seconds for answer in answers]
        return cls(
            {
                name: add_up([answer.vectors[name] for answer in answers], seconds)
                for name in answers[0].vectors
            },
            np.average([answer.acoustics for answer in answers], axis=0, weights=seconds),
            sum(seconds),
        )


def add_up(vectors: Sequence[Floats] | Floats, seconds: Sequence[Seconds]) -> Floats:
    """Sum vectors of unit length, trusting those from more speech more."""
    return np.asarray(np.sqrt(seconds, dtype=np.float32) @ np.array(vectors))
