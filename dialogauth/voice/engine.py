"""The two engines that log people in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.profile import SPEAKER_MODEL_FILE, EngineName
from dialogauth.voice import acoustics, trained
from dialogauth.voice.adopted import read_adjustment
from dialogauth.voice.calibration import SHORT, Calibration, Column, Comparisons
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.neural_scorer import NeuralScorer, same_voice
from dialogauth.voice.scorer import Scorer, Segment
from dialogauth.voice.trained import Background, EmbeddingSpace
from dialogauth.voice.voiceprint import Observation, Vectors, Voiceprint, average, stacked

__all__ = ["Engine", "Observation", "Voiceprint", "available_engine", "load_engine"]

PLAINLY_ANOTHER: Mapping[EngineName, float] = {"gmm": -0.5, "gmm+neural": -1.5}
"""LLRs. A new microphone lowers an owner's, so speech is refused only well below even odds."""
_PART = 1.1
"""Seconds."""
_PART_LOSS: Mapping[EngineName, float] = {"gmm": 0.75, "gmm+neural": 3.0}
"""How far the LLR of an owner's worst part may fall below what the whole is then worth."""
_GROUP = 25
"""Seconds of speech."""
_SHORTEST = 0.5
"""Seconds. The duration cues would grow without limit below this."""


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
        seconds = [speech.seconds for speech in speeches]
        measures = average([acoustics.measure(spectra) for _, spectra in segments], seconds)
        parts = (scorer.enrol(segments) for scorer in self.scorers.values())
        return Voiceprint(_merged([measures, *parts]), sum(seconds))

    def observe(self, speech: Speech, *, in_parts: bool = False) -> Observation:
        segment, count = _segment(speech), round(speech.seconds / _PART)
        each = (scorer.observe(segment) for scorer in self.scorers.values())
        pieces = np.array_split(speech.samples, count) if in_parts and count > 1 else []
        parts = tuple(self.observe(replace(speech, samples=piece)) for piece in pieces)
        vectors = _merged([acoustics.measure(segment.spectra), *each])
        return Observation(vectors, speech.seconds, parts)

    def compare(
        self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
    ) -> Comparisons:
        """Give what a calibration needs to know of each voiceprint, with the answers pooled."""
        pooled = Observation.pool(answers)
        sides = stacked([each.vectors for each in voiceprints]), pooled.vectors
        parts = [scorer.compare(*sides) for scorer in self.scorers.values()]
        durations = {
            SHORT: max(pooled.seconds, _SHORTEST) ** -0.5,
            "short enrolment": [max(each.seconds, _SHORTEST) ** -0.5 for each in voiceprints],
        }
        # The last scorer is the best, and the others' cues would only unsettle it.
        return Comparisons.of(
            {name: score for part in parts for name, score in part.scores.items()},
            {**durations, **acoustics.cues(*sides), **parts[-1].cues},
        )

    def score(self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]) -> Column:
        return self.calibration.llrs(self.compare(voiceprints, answers))

    def borrowed(self, voiceprints: Sequence[Voiceprint], answer: Observation) -> Column:
        """How much of an answer's LLR may come from a recording that was played beside it.

        Where one part is in another voice than the rest, the whole is worth little more than it.
        """
        if not answer.parts:
            return np.zeros(len(voiceprints))
        llrs = np.array([self.score(voiceprints, [part]) for part in answer.parts])
        most = llrs.min(axis=0) + _PART_LOSS[self.name]
        excess = np.maximum(self.score(voiceprints, [answer]) - most, 0)
        same = same_voice([part.vectors for part in answer.parts])
        return np.where(same[llrs.argmin(axis=0), llrs.argmax(axis=0)], 0, excess)

    def tells_apart(self, enrolled: Sequence[Speech], others: Sequence[Speech]) -> bool:
        """Whether some of the other recordings are plainly not the enrolled speaker's.

        They are judged in groups, so that a stranger cannot hide among the owner's recordings.
        """
        voiceprint, answers = self.enrol(enrolled), [*map(self.observe, others)]
        count = int(sum(answer.seconds for answer in answers) // _GROUP) or 1
        groups = filter(len, np.array_split(np.arange(len(answers)), count))
        llrs = [self.score([voiceprint], [answers[at] for at in group])[0] for group in groups]
        return not all(llr >= PLAINLY_ANOTHER[self.name] for llr in llrs)


def _merged(parts: Iterable[Vectors]) -> Vectors:
    return {name: vector for part in parts for name, vector in part.items()}


def _segment(speech: Speech) -> Segment:
    return Segment(speech, acoustics.audible_spectra(speech))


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


def load_engine(name: EngineName, models: Path, adopted: Path | None = None) -> Engine:
    """Load the shipped models, with the adjustment that an administrator adopted, if any."""
    scorers = {scorer: _LOADERS[scorer](models) for scorer in name.split("+")}
    data = (trained.SHIPPED / trained.CALIBRATION_FILE).read_bytes()
    shipped = trained.calibration_from_bytes(data, name)
    adjustment = read_adjustment(adopted, name, shipped.fingerprint)
    engine = Engine(scorers, replace(shipped, adjustment=adjustment))
    if shipped.fingerprint != engine.fingerprint:
        raise Unavailable("The voice models do not fit their calibration. Reinstall dialogauth.")
    return engine
