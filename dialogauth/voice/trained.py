"""The files that `dialogauth train` writes and the package ships. They hold only numbers."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.calibration import Calibration
from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.normalisation import NAP, Cohort, ViewModel
from dialogauth.voice.supervector import Extractor, unit
from dialogauth.voice.views import VIEWS

SHIPPED = Path(__file__).with_name("shipped")
BACKGROUND_FILE = "background.npz"
EMBEDDING_FILE = "embedding.npz"
CALIBRATION_FILE = "calibration.npz"

_Arrays = Mapping[str, NDArray[Any]]
_PLAIN = ("centre", "whitener", "channels", "probe")
_CALIBRATION_PARTS = (
    "fingerprint",
    "scores",
    "cues",
    "ranges",
    "moments",
    "coefficients",
    "ceiling",
)


@dataclass(frozen=True, eq=False)
class Background:
    """The GMM engine's models."""

    views: Mapping[str, ViewModel]
    """Named as in `VIEWS`."""
    digest: str = ""

    def to_bytes(self) -> bytes:
        arrays: dict[str, NDArray[Any]] = {}
        for name, model in self.views.items():
            extractor, ubm = model.extractor, model.extractor.ubm
            parts = {
                "weights": ubm.weights,
                "outlines": ubm.means,
                "variances": ubm.variances,
                "means": extractor.means,
                **_quantised("whiteners", extractor.whiteners),
                **_nap_arrays(model.nap),
                "cohort": model.cohort.members,
                "step": np.array(model.cohort.step),
            }
            arrays |= {f"{name}.{part}": array for part, array in parts.items()}
        return _pack(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays, views = np.load(io.BytesIO(data)), {}
        for name, view in VIEWS.items():
            own = {key.split(".")[1]: arrays[key] for key in arrays if key.startswith(f"{name}.")}
            ubm = Gmm(own["weights"], own["outlines"], own["variances"])
            extractor = Extractor(view, ubm, own["means"], _dequantised("whiteners", own))
            cohort = Cohort(own["cohort"], float(own["step"]))
            views[name] = ViewModel(extractor, _nap(own), cohort)
        return cls(views, _digest(data))


@dataclass(frozen=True, eq=False)
class EmbeddingSpace:
    """What the neural engine adds."""

    centre: Floats
    whitener: Floats
    cohort: Floats
    """Background speakers' whitened embeddings, both clean and degraded."""
    channels: Floats
    """The directions in which channels move an embedding most."""
    probe: Floats
    """The embedding of the probe signal, by the model that this was trained with."""
    digest: str = ""

    def whiten(self, embeddings: Floats) -> Floats:
        return unit((embeddings - self.centre) @ self.whitener)

    def to_bytes(self) -> bytes:
        plain = {name: getattr(self, name) for name in _PLAIN}
        return _pack({**plain, **_quantised("cohort", self.cohort)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))
        plain = {name: arrays[name] for name in _PLAIN}
        return cls(**plain, cohort=_dequantised("cohort", arrays), digest=_digest(data))


def calibrations_to_bytes(calibrations: Mapping[str, Calibration]) -> bytes:
    """They are given by engine."""
    return _pack(
        {
            f"{engine}.{part}": np.array(getattr(calibration, part))
            for engine, calibration in calibrations.items()
            for part in _CALIBRATION_PARTS
        }
    )


def calibration_from_bytes(data: bytes, engine: str) -> Calibration:
    arrays = np.load(io.BytesIO(data))
    fingerprint, scores, cues, *numbers = (
        arrays[f"{engine}.{part}"] for part in _CALIBRATION_PARTS
    )
    return Calibration(str(fingerprint), tuple(scores.tolist()), tuple(cues.tolist()), *numbers)


def _nap_arrays(nap: NAP) -> _Arrays:
    return {**_quantised("directions", nap.directions), "removed": nap.removed}


def _nap(arrays: _Arrays) -> NAP:
    return NAP(_dequantised("directions", arrays), arrays["removed"])


def _quantised(name: str, array: Floats) -> _Arrays:
    """Round to one byte a number, with a scale for each row."""
    scales = np.abs(array).max(axis=-1, keepdims=True) / np.float32(127)
    return {name: np.round(array / scales).astype(np.int8), f"{name}_scales": scales}


def _dequantised(name: str, arrays: _Arrays) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}_scales"])


def _pack(arrays: _Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
