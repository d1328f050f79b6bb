"""From an engine's scores to a log-likelihood ratio."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.files import write_privately
from dialogauth.domain.profile import EngineName
from dialogauth.voice.acoustics import HARMS

Column = NDArray[np.float64]
Comparisons = NDArray[np.float64]
"""A row of `Columns` for each trial."""

REMEDY = "Delete it and the weights beside it; `dialogauth train` can refit them."

_NotNegative = Annotated[float, msgspec.Meta(ge=0)]
_PerHarm = Annotated[
    tuple[_NotNegative, ...], msgspec.Meta(min_length=len(HARMS), max_length=len(HARMS))
]
# The seconds of speech at which a GMM score, and a neural one, has half of its full square.
_HALF_FORMED = np.array([8, 1.5])
_SHORTEST = 0.5
_UNDECIDED = 0.2
"""Ratios that say nothing stay below this, yet keep their order."""


class Columns(NamedTuple):
    scores: Column
    """The GMM's, then the neural model's, which is 0 in the engine without one."""
    answered: Column
    """Seconds of speech, as is `enrolled`."""
    enrolled: Column
    shared: Column
    """How far each of `HARMS` marks both the enrolment and the answers."""

    @classmethod
    def of(cls, comparisons: Comparisons) -> Self:
        return cls(*np.hsplit(comparisons, [2, 3, 4]))

    @property
    def formed(self) -> Column:
        """How much of a likeness each score can show with this much speech, from 0 to 1."""
        sides = [side / (side + _HALF_FORMED) for side in (self.answered, self.enrolled)]
        return np.asarray(np.sqrt(sides[0] * sides[1]))


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Rises with each score, without limit: the dialog caps what the trials cannot support."""

    fingerprint: str
    """Of the models whose scores these numbers fit."""
    allowances: tuple[_PerHarm, _PerHarm]
    """What each shared harm adds to a stranger's GMM score, and to their neural score."""
    weights: tuple[_NotNegative, _NotNegative] = (1.0, 0.0)
    offset: float = 0.0
    short_slope: float = 0.0
    short_offset: float = 0.0

    def ratios(self, comparisons: Comparisons) -> Column:
        columns = Columns.of(comparisons)
        allowed = columns.formed * (columns.shared @ np.array(self.allowances).T)
        shortness = np.maximum(columns.answered[:, 0], _SHORTEST) ** -0.5
        fused = np.array([columns.scores, columns.scores - allowed]) @ np.array(self.weights)
        offset = self.offset + self.short_offset * shortness
        plain, harmed = fused * np.exp(self.short_slope * shortness) + offset
        # A shared channel makes a likeness worthless; it does not turn it against the speaker.
        worthless = np.minimum(plain, _UNDECIDED * plain / (np.abs(plain) + 10))
        return np.asarray(np.maximum(harmed, worthless))


def read_calibrations(path: Path | None) -> dict[EngineName, Calibration]:
    if not path or not path.exists():
        return {}
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[EngineName, Calibration])
    except msgspec.DecodeError as error:
        raise Unavailable(f"{path} is damaged: {error}. {REMEDY}") from None


def save_calibration(path: Path, engine: EngineName, calibration: Calibration) -> None:
    encoded = msgspec.json.encode(read_calibrations(path) | {engine: calibration})
    write_privately(path, msgspec.json.format(encoded) + b"\n")
