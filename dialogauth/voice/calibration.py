"""From an engine's scores to a log-likelihood ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.files import write_privately
from dialogauth.domain.profile import EngineName
from dialogauth.voice.acoustics import DEGRADATIONS
from dialogauth.voice.scorer import Column

REMEDY = "Delete it and the weights beside it; `dialogauth train` can refit them."

_NotNegative = Annotated[float, msgspec.Meta(ge=0)]
_PerDegradation = Annotated[
    tuple[_NotNegative, ...],
    msgspec.Meta(min_length=len(DEGRADATIONS), max_length=len(DEGRADATIONS)),
]
_SHORTEST = 0.5
"""Seconds. The duration term would grow without limit below this."""
_UNDECIDED = 0.2
"""Uninformative LLRs stay below this, yet keep their order."""


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A calibration's inputs for some trials."""

    scores: Mapping[str, Column]
    """By scorer, as is `reliability`."""
    reliability: Mapping[str, Column]
    """How much of its full size a score can reach with this much speech, from 0 to 1."""
    seconds: Column
    """Seconds of speech in the answers."""
    shared: NDArray[np.float64]
    """How far each of `DEGRADATIONS` affects both the enrolment and the answers."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        names = parts[0].scores
        return cls(
            {name: np.concatenate([part.scores[name] for part in parts]) for name in names},
            {name: np.concatenate([part.reliability[name] for part in parts]) for name in names},
            np.concatenate([part.seconds for part in parts]),
            np.concatenate([part.shared for part in parts]),
        )

    def where(self, wanted: NDArray[np.bool_]) -> Self:
        return type(self)(
            {name: column[wanted] for name, column in self.scores.items()},
            {name: column[wanted] for name, column in self.reliability.items()},
            self.seconds[wanted],
            self.shared[wanted],
        )


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One scorer's part in the fusion."""

    weight: _NotNegative
    allowances: _PerDegradation
    """What each shared degradation adds to an impostor's score."""


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Rises with each score, without limit: the dialog caps what the trials cannot support."""

    fingerprint: str
    """Names the models whose scores these numbers fit."""
    terms: dict[str, Term]
    """By scorer."""
    offset: float = 0.0
    short_slope: float = 0.0
    short_offset: float = 0.0

    def llrs(self, trials: Comparisons) -> Column:
        fused = allowed = np.zeros(len(trials.seconds))
        for name, term in self.terms.items():
            allowance = trials.reliability[name] * (trials.shared @ term.allowances)
            fused, allowed = (
                fused + term.weight * trials.scores[name],
                allowed + term.weight * allowance,
            )
        shortness = np.maximum(trials.seconds, _SHORTEST) ** -0.5
        scale = np.exp(self.short_slope * shortness)
        plain = fused * scale + self.offset + self.short_offset * shortness
        # A shared channel can cancel a high score, but is no evidence against the speaker.
        floor = np.minimum(plain, _UNDECIDED * plain / (np.abs(plain) + 10))
        return np.asarray(np.maximum(plain - allowed * scale, floor))


def read_calibrations(path: Path | None) -> dict[EngineName, Calibration]:
    if not path or not path.exists():
        return {}
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=dict[EngineName, dict[str, Any]])
        return {
            name: msgspec.convert(_by_scorer(name, fields), Calibration)
            for name, fields in saved.items()
        }
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise Unavailable(f"{path} is damaged: {error}. {REMEDY}") from None


def _by_scorer(engine: EngineName, fields: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 listed the weights and allowances by position."""
    if "terms" not in fields:
        columns = zip(
            engine.split("+"), fields.pop("weights"), fields.pop("allowances"), strict=False
        )
        fields["terms"] = {name: {"weight": w, "allowances": a} for name, w, a in columns}
    return fields


def save_calibration(path: Path, engine: EngineName, calibration: Calibration) -> None:
    encoded = msgspec.json.encode(read_calibrations(path) | {engine: calibration})
    write_privately(path, msgspec.json.format(encoded) + b"\n")
