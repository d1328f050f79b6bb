"""The file of calibrations that an administrator adopted: an adjustment for each engine."""

from math import exp
from pathlib import Path
from typing import Annotated, Any

import msgspec

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.files import write_privately
from dialogauth.domain.profile import EngineName
from dialogauth.voice.calibration import Adjustment

_BORDERLINE = 2.0
"""The voice LLR that just passes at the standard level."""
_MOST_CARRIED = 2.0
"""Newer models may already allow for what made an office stricter, and must lock nobody out."""


class _Adopted(msgspec.Struct, forbid_unknown_fields=True):
    fingerprint: str
    scale: Annotated[float, msgspec.Meta(gt=0)]
    shift: float


class _Format1(msgspec.Struct):
    """Release 0.1.0 kept a whole calibration of its own scores."""

    fingerprint: str
    weights: tuple[float, float]
    offset: float
    short_slope: float
    short_offset: float

    def migrated(self, engine: EngineName) -> _Adopted:
        """Judge 6 s of speech whose scores that release's own calibration found borderline."""
        gmm, neural = {"gmm": (5.84, 0), "gmm+neural": (5, 0.508)}[engine]
        shortness = 6**-0.5
        scores = (self.weights[0] * gmm + self.weights[1] * neural) * exp(
            self.short_slope * shortness
        )
        llr = scores + self.offset + self.short_offset * shortness
        return _Adopted(self.fingerprint, 1, round(llr - _BORDERLINE, 2))


def read_adjustment(path: Path | None, engine: EngineName, fingerprint: str) -> Adjustment:
    """An adjustment that was fitted to other models carries over only as far as it is stricter."""
    if not (adopted := _read(path).get(engine)):
        return Adjustment()
    if adopted.fingerprint == fingerprint:
        return Adjustment(adopted.scale, adopted.shift)
    change = (adopted.scale - 1) * _BORDERLINE + adopted.shift
    return Adjustment(shift=min(max(change, -_MOST_CARRIED), 0))


def save_adjustment(path: Path, engine: EngineName, fingerprint: str, fit: Adjustment) -> None:
    adopted = _read(path) | {engine: _Adopted(fingerprint, fit.scale, fit.shift)}
    write_privately(path, msgspec.json.format(msgspec.json.encode(adopted)) + b"\n")


def _read(path: Path | None) -> dict[EngineName, _Adopted]:
    if not path or not path.exists():
        return {}
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=dict[EngineName, dict[str, Any]])
        return {
            engine: msgspec.convert(fields, _Format1).migrated(engine)
            if "weights" in fields
            else msgspec.convert(fields, _Adopted)
            for engine, fields in saved.items()
        }
    except (msgspec.DecodeError, OverflowError) as error:
        remedy = "Delete it and the weights beside it; `dialogauth train` can refit them."
        raise Unavailable(f"{path} is damaged: {error}. {remedy}") from None
