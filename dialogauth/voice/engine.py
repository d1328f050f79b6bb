"""The two engines that log people in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.profile import EngineName
from dialogauth.voice import acoustics, trained
from dialogauth.voice.calibration import REMEDY, Calibration, Column, Comparisons, read_calibrations
from dialogauth.voice.embedding import MODEL_FILE, Embedder
from dialogauth.voice.gmm import Floats
from dialogauth.voice.supervector import total, unit
from dialogauth.voice.trained import Background, EmbeddingSpace
from dialogauth.voice.voiceprint import Observation, Voiceprint, add_up

__all__ = ["Engine", "Observation", "Voiceprint", "available_engine", "load_engine"]

_NARROW_SHARE = 0.2
"""Of the GMM score, while both the enrolment and the answers have the whole band."""
_NARROW_SCALE = 0.85
"""Strangers' scores reach further in the narrow view; this brings the two tails level."""


@dataclass(frozen=True, eq=False)
class Neural:
    embedder: Embedder
    space: EmbeddingSpace

    def vector(self, speeches: Sequence[Speech]) -> Floats:
        embeddings = np.array([self.embedder.embed(speech.samples) for speech in speeches])
        cleaned = self.space.nuisance.remove(embeddings - self.space.centre)
        return unit(add_up(cleaned, [speech.seconds for speech in speeches]))


@dataclass(frozen=True, eq=False)
class Engine:
    """A `Scorer` whose scores are calibrated log-likelihood ratios. Threads may share it."""

    background: Background
    neural: Neural | None
    calibration: Calibration

    @property
    def name(self) -> EngineName:
        return "gmm+neural" if self.neural else "gmm"

    @property
    def fingerprint(self) -> str:
        """Names the models that make voiceprints."""
        return self.background.digest + (f"+{self.neural.space.digest}" if self.neural else "")

    def enrol(self, speeches: Sequence[Speech]) -> Voiceprint:
        if not speeches:
            raise BadInput("A voiceprint needs some speech. Record some.")
        spectra = [acoustics.audible_spectra(speech) for speech in speeches]
        vectors = []
        for space in self.background.spaces:
            statistics = total(map(space.extractor.statistics, spectra))
            vectors.append(space.nuisance.remove(space.extractor.speaker_vector(statistics)))
        if self.neural:
            vectors.append(self.neural.vector(speeches))
        seconds = [speech.seconds for speech in speeches]
        each = list(map(acoustics.measure, spectra, (speech.level for speech in speeches)))
        measures = np.average(each, axis=0, weights=seconds)
        return Voiceprint(tuple(vectors), measures, sum(seconds))

    def observe(self, speech: Speech) -> Observation:
        spectra = acoustics.audible_spectra(speech)
        vectors, cohort_scores = [], []
        for space in self.background.spaces:
            statistics = space.extractor.statistics(spectra)
            vectors.append(space.nuisance.remove(space.extractor.answer_vector(statistics)))
            cohort_scores.append(space.cohort.scores(vectors[-1]))
        if self.neural:
            vectors.append(self.neural.vector([speech]))
        measures = acoustics.measure(spectra, speech.level)
        return Observation(tuple(vectors), tuple(cohort_scores), measures, speech.seconds)

    def compare(
        self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
    ) -> Comparisons:
        """Give what a calibration needs to know of each voiceprint, with the answers pooled."""
        heard = Observation.pool(answers)
        products = np.array(
            [list(map(np.dot, each.vectors, heard.vectors)) for each in voiceprints]
        ).T
        wide, narrow = (
            space.cohort.normalise(products[view], heard.cohort_scores[view])
            for view, space in enumerate(self.background.spaces)
        )
        enrolled = acoustics.harms(np.array([each.acoustics for each in voiceprints]))
        answered = acoustics.harms(heard.acoustics)
        # Where either side lacks the upper band, only the lower one says anything.
        narrowness = np.maximum(enrolled, answered)[:, acoustics.NARROW]
        gmm = wide + np.maximum(narrowness, _NARROW_SHARE) * (_NARROW_SCALE * narrow - wide)
        neural = products[-1] / np.linalg.norm(heard.vectors[-1]) if self.neural else 0 * gmm
        seconds = [(heard.seconds, each.seconds) for each in voiceprints]
        return np.column_stack([gmm, neural, seconds, np.minimum(enrolled, answered)])

    def score(self, models: Sequence[Voiceprint], answers: Sequence[Observation]) -> Column:
        return self.calibration.ratios(self.compare(models, answers))


def available_engine(models: Path) -> EngineName:
    return "gmm+neural" if (models / MODEL_FILE).exists() else "gmm"


def load_engine(name: EngineName, models: Path, calibration: Path | None = None) -> Engine:
    """Load the shipped models, with the calibration that an administrator adopted, if any."""
    folder, neural = trained.SHIPPED, None
    if name == "gmm+neural":
        space = EmbeddingSpace.from_bytes((folder / trained.EMBEDDING_FILE).read_bytes())
        neural = Neural(Embedder(models), space)
        neural.embedder.require_probe(space.probe)
    background = Background.from_bytes((folder / trained.BACKGROUND_FILE).read_bytes())
    shipped = read_calibrations(folder / trained.CALIBRATION_FILE)
    engine = Engine(background, neural, (shipped | read_calibrations(calibration))[name])
    if engine.calibration.fingerprint != engine.fingerprint:
        raise Unavailable(f"{calibration} was fitted to other voice models. {REMEDY}")
    return engine
