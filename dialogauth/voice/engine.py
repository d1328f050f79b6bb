"""The two engines that log people in."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.quality import Speech
from dialogauth.domain.profile import EngineName
from dialogauth.voice import features
from dialogauth.voice.calibration import Calibration
from dialogauth.voice.embedding import MODEL_FILE, Embedder
from dialogauth.voice.gmm import Floats, Gmm

_SHIPPED = Path(__file__).with_name("trained")


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vectors: Floats

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.save(buffer, self.vectors)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(np.load(io.BytesIO(data)))


@dataclass(frozen=True, eq=False)
class Observation:
    vectors: Floats
    seconds: float


def front_ends(speech: Speech) -> list[Floats]:
    spectra = features.power_spectra(speech.samples)
    energy = features.log_energy(spectra)
    loud = energy > energy.max() - 9
    mel = features.with_deltas(features.mfcc(spectra, 20, 40, (60, 7600)), 1)[loud]
    return [mel - mel.mean(axis=0), features.with_deltas(features.lpcc(spectra, 20, 20), 1)[loud]]


class Engine:
    def __init__(self, name: EngineName, models: Path, calibration: Calibration) -> None:
        self.name, self.calibration = name, calibration
        self.fingerprint = f"{name}:0"
        self._embedder = Embedder(models) if name == "gmm+neural" else None
        data = np.load(_SHIPPED / "background.npz")
        self._gmms = [Gmm(*(data[f"{part}{index}"] for part in "wmv")) for index in (0, 1)]
        self._centre = data["centre"]
        self._cohort = data["cohort"].astype(np.float32)

    def enrol(self, speeches: Sequence[Speech]) -> Voiceprint:
        return Voiceprint(self._vectors(speeches))

    def observe(self, speech: Speech) -> Observation:
        return Observation(self._vectors([speech]), speech.seconds)

    def compare(
        self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
    ) -> NDArray[np.float64]:
        test = sum(answer.vectors * answer.seconds**0.5 for answer in answers)
        test = test / np.linalg.norm(test, axis=1, keepdims=True)
        scores = np.array([(each.vectors * test).sum(axis=1) for each in voiceprints], float)
        cohort = (self._cohort @ test[:2, :, None])[..., 0] / 1000
        scores[:, :2] = (scores[:, :2] - cohort.mean(axis=1)) / cohort.std(axis=1)
        length = np.log(sum(answer.seconds for answer in answers))
        return np.hstack([scores, np.full((len(scores), 1), length)])

    def score(
        self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
    ) -> NDArray[np.float64]:
        return self.calibration.ratios(self.compare(voiceprints, answers))

    def _vectors(self, speeches: Sequence[Speech]) -> Floats:
        vectors = []
        for gmm, parts in zip(self._gmms, zip(*map(front_ends, speeches), strict=True), strict=True):
            frames = np.vstack(parts)
            shares = gmm.posteriors(frames)
            counts = shares.sum(axis=1, keepdims=True)
            shift = (shares @ frames - counts * gmm.means) / (counts + 4)
            vectors.append((shift * np.sqrt(gmm.weights[:, None] / gmm.variances)).ravel())
        if self._embedder:
            embeddings = [self._embedder.embed(speech.samples) for speech in speeches]
            mean = np.mean([each / np.linalg.norm(each) for each in embeddings], axis=0)
            vectors.append(np.pad(mean - self._centre, (0, len(vectors[0]) - len(mean))))
        return np.array([vector / np.linalg.norm(vector) for vector in vectors], np.float32)


def available_engine(models: Path) -> EngineName:
    return "gmm+neural" if (models / MODEL_FILE).exists() else "gmm"


def load_engine(name: EngineName, models: Path, calibration: Path | None = None) -> Engine:
    shipped = (_SHIPPED / "calibration.json").read_bytes()
    return Engine(name, models, msgspec.json.decode(shipped, type=dict[str, Calibration])[name])
