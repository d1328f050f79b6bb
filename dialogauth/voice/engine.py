"""The two engines that log people in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.profile import SPEAKER_MODEL_FILE, EngineName
from dialogauth.voice import acoustics, trained
from dialogauth.voice.calibration import REMEDY, Calibration, Comparisons, read_calibrations
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.neural_scorer import NeuralScorer
from dialogauth.voice.scorer import Column, Scorer, Segment
from dialogauth.voice.trained import Background, EmbeddingSpace
from dialogauth.voice.voiceprint import Observation, Vectors, Voiceprint

__all__ = ["Engine", "Observation", "Voiceprint", "available_engine", "load_engine"]


@dataclass(frozen=True, eq=False)
class Engine:
    """Scorers, and the calibration that fuses their scores into one LLR. Threads may share it."""

    scorers: Mapping[str, Scorer]
    calibration: Calibration

    @property
    def name(self) -> EngineName:
        return cast(EngineName, "+".join(self.scorers))

    @property
    def fingerprint(self) -> str:
        """Names the models that make voiceprints."""
        return "+".join(scorer.digest for scorer in self.scorers.values())

    def enrol(self, speeches: Sequence[Speech]) -> Voiceprint:
        if not speeches:
            raise BadInput("A voiceprint needs some speech. Record some.")
        segments = list(map(_segment, speeches))
        vectors = _merged(scorer.enrol(segments) for scorer in self.scorers.values())
        seconds = [speech.seconds for speech in speeches]
        each = [acoustics.measure(spectra, speech.level) for speech, spectra in segments]
        measures = np.average(each, axis=0, weights=seconds)
        return Voiceprint(vectors, measures, sum(seconds))

    def observe(self, speech: Speech) -> Observation:
        segment = _segment(speech)
        vectors = _merged(scorer.observe(segment) for scorer in self.scorers.values())
        measures = acoustics.measure(segment.spectra, speech.level)
        return Observation(vectors, measures, speech.seconds)

    def compare(
        self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
    ) -> Comparisons:
        """Give what a calibration needs to know of each voiceprint, with the answers pooled."""
        pooled, scorers = Observation.pool(answers), self.scorers.items()
        answered = np.full(len(voiceprints), pooled.seconds)
        enrolled = np.array([each.seconds for each in voiceprints])
        degraded = acoustics.degradations(np.array([each.acoustics for each in voiceprints]))
        return Comparisons(
            {name: scorer.score(voiceprints, pooled) for name, scorer in scorers},
            {name: _reliability(scorer, answered, enrolled) for name, scorer in scorers},
            answered,
            np.minimum(degraded, acoustics.degradations(pooled.acoustics)),
        )

    def score(self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]) -> Column:
        return self.calibration.llrs(self.compare(voiceprints, answers))


def _merged(parts: Iterable[Vectors]) -> Vectors:
    return {name: vector for part in parts for name, vector in part.items()}


def _segment(speech: Speech) -> Segment:
    return Segment(speech, acoustics.audible_spectra(speech))


def _reliability(scorer: Scorer, answered: Column, enrolled: Column) -> Column:
    half = scorer.half_reliable
    return np.sqrt(answered / (answered + half) * (enrolled / (enrolled + half)))


def _load_gmm(models: Path) -> Scorer:
    data = (trained.SHIPPED / trained.BACKGROUND_FILE).read_bytes()
    return GmmScorer(Background.from_bytes(data))


def _load_neural(models: Path) -> Scorer:
    space = EmbeddingSpace.from_bytes((trained.SHIPPED / trained.EMBEDDING_FILE).read_bytes())
    embedder = Embedder(models)
    embedder.require_probe(space.probe)
    return NeuralScorer(embedder, space)


_LOADERS: Mapping[str, Callable[[Path], Scorer]] = {"gmm": _load_gmm, "neural": _load_neural}
"""By scorer. An engine is named for its scorers, joined by "+"."""


def available_engine(models: Path) -> EngineName:
    return "gmm+neural" if (models / SPEAKER_MODEL_FILE).exists() else "gmm"


def load_engine(name: EngineName, models: Path, calibration: Path | None = None) -> Engine:
    """Load the shipped models, with the calibration that an administrator adopted, if any."""
    scorers = {scorer: _LOADERS[scorer](models) for scorer in name.split("+")}
    shipped = read_calibrations(trained.SHIPPED / trained.CALIBRATION_FILE)
    engine = Engine(scorers, (shipped | read_calibrations(calibration))[name])
    fitted = engine.calibration
    if fitted.fingerprint != engine.fingerprint or fitted.terms.keys() != scorers.keys():
        raise Unavailable(f"{calibration} was fitted to other voice models. {REMEDY}")
    return engine
