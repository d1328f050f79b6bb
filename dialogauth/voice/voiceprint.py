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
"""By a name that their maker gives them."""


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vectors: Vectors = field(repr=False)
    seconds: Seconds

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        arrays = {name: vector.astype(np.float16) for name, vector in self.vectors.items()}
        np.savez(buffer, allow_pickle=False, seconds=self.seconds, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            saved = np.lib.npyio.NpzFile(io.BytesIO(data))
            arrays = {name: array.astype(np.float32) for name, array in saved.items()}
            seconds = arrays.pop("seconds")
        except (BadZipFile, KeyError, ValueError):
            raise Unavailable("A voiceprint is damaged. Run `dialogauth users rebuild`.") from None
        return cls(arrays, float(seconds))


@dataclass(frozen=True, eq=False)
class Observation:
    vectors: Vectors = field(repr=False)
    seconds: Seconds
    parts: "tuple[Observation, ...]" = ()
    """Of a challenge: each second or so, apart."""

    @classmethod
    def pool(cls, answers: Sequence[Self]) -> Self:
        """Pool the answers of one login. Scores are linear, so the cohort's are averaged too."""
        seconds = [answer.seconds for answer in answers]
        return cls(average([answer.vectors for answer in answers], seconds), sum(seconds))


def average(parts: Sequence[Vectors], seconds: Sequence[Seconds]) -> Vectors:
    """Trust the parts that come from more speech more."""
    weights = np.sqrt(seconds, dtype=np.float32)
    weights /= weights.sum()
    return {name: (rows.T @ weights).T for name, rows in stacked(parts).items()}


def stacked(parts: Sequence[Vectors]) -> Vectors:
    return {name: np.array([part[name] for part in parts]) for name in parts[0]}
