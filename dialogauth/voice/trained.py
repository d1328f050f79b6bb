"""The files that `dialogauth train` writes and the package ships. They hold only numbers."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.spaces import Cohort, Nuisance, Space
from dialogauth.voice.supervector import Extractor
from dialogauth.voice.views import VIEWS

SHIPPED = Path(__file__).with_name("shipped")
BACKGROUND_FILE = "background.npz"
EMBEDDING_FILE = "embedding.npz"
CALIBRATION_FILE = "calibration.json"

_Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Background:
    """The GMM engine's models."""

    spaces: tuple[Space, ...]
    """One for each of `VIEWS`."""
    digest: str = ""

    def to_bytes(self) -> bytes:
        arrays: dict[str, NDArray[Any]] = {}
        for name, space in zip(VIEWS, self.spaces, strict=True):
            extractor, sounds = space.extractor, space.extractor.sounds
            parts = {
                "weights": sounds.weights,
                "outlines": sounds.means,
                "variances": sounds.variances,
                "means": extractor.means,
                **_in_bytes("whiteners", extractor.whiteners),
                **_nuisance_arrays(space.nuisance),
                "cohort": space.cohort.members,
                "step": np.array(space.cohort.step),
            }
            arrays |= {f"{name}.{part}": array for part, array in parts.items()}
        return _pack(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays, spaces = np.load(io.BytesIO(data)), []
        for name, view in VIEWS.items():
            own = {key.split(".")[1]: arrays[key] for key in arrays if key.startswith(f"{name}.")}
            sounds = Gmm(own["weights"], own["outlines"], own["variances"])
            extractor = Extractor(view, sounds, own["means"], _from_bytes("whiteners", own))
            cohort = Cohort(own["cohort"], float(own["step"]))
            spaces.append(Space(extractor, _nuisance(own), cohort))
        return cls(tuple(spaces), _digest(data))


@dataclass(frozen=True, eq=False)
class EmbeddingSpace:
    """What the neural engine adds."""

    centre: Floats
    nuisance: Nuisance
    probe: Floats
    """The embedding of the probe signal, by the model that this was trained with."""
    digest: str = ""

    def to_bytes(self) -> bytes:
        return _pack(
            {"centre": self.centre, **_nuisance_arrays(self.nuisance), "probe": self.probe}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))
        return cls(arrays["centre"], _nuisance(arrays), arrays["probe"], _digest(data))


def _nuisance_arrays(nuisance: Nuisance) -> _Arrays:
    return {**_in_bytes("directions", nuisance.directions), "removed": nuisance.removed}


def _nuisance(arrays: _Arrays) -> Nuisance:
    return Nuisance(_from_bytes("directions", arrays), arrays["removed"])


def _in_bytes(name: str, array: Floats) -> _Arrays:
    """Round to one byte a number, with a scale for each row."""
    scales = np.abs(array).max(axis=-1, keepdims=True) / np.float32(127)
    return {name: np.round(array / scales).astype(np.int8), f"{name}_scales": scales}


def _from_bytes(name: str, arrays: _Arrays) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}_scales"])


def _pack(arrays: _Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
