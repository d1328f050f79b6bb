"""The GMM-UBM scorer: three supervectors, each with NAP and adaptive T-norm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dialogauth.voice.calibration import Comparisons
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats
from dialogauth.voice.normalisation import ViewModel, nearest
from dialogauth.voice.scorer import Segment
from dialogauth.voice.supervector import Statistics, total
from dialogauth.voice.trained import Background
from dialogauth.voice.voiceprint import Vectors

_VIEW_OF = {"wide": "wide", "narrow": "narrow", "steady": "wide"}
"""By supervector. `steady` is the wide view with transients masked."""
_UNIT = 5
"""Standard deviations of the cohort. This makes a borderline score about 1."""


@dataclass(frozen=True, eq=False)
class GmmScorer:
    background: Background

    @property
    def digest(self) -> str:
        return self.background.digest

    def enrol(self, segments: Sequence[Segment]) -> Vectors:
        # Totals are kept as they come, since a long enrolment's statistics would fill the memory.
        halves: dict[str, dict[int, Statistics]] = {name: {} for name in _VIEW_OF}
        for index, segment in enumerate(segments):
            for name, statistics in self._statistics(segment.spectra).items():
                before = halves[name].get(index % 2)
                halves[name][index % 2] = total([before, statistics]) if before else statistics
        vectors: dict[str, Floats] = {}
        for name, model in self._models():
            parts = [*halves[name].values()]
            vectors |= _described(name, model, model.extractor.speaker_vector(total(parts)))
            each = [model.nap.remove(model.extractor.speaker_vector(part)) for part in parts]
            vectors[f"{name} consistency"] = np.array(each[0] @ each[-1])
            vectors[f"{name} cohort"] = np.array(nearest(vectors[f"{name} cohort"]).mean())
        return vectors

    def observe(self, segment: Segment) -> Vectors:
        statistics, vectors = self._statistics(segment.spectra), dict[str, Floats]()
        for name, model in self._models():
            vectors |= _described(name, model, model.extractor.answer_vector(statistics[name]))
        return vectors

    def compare(self, enrolled: Vectors, answered: Vectors) -> Comparisons:
        scores, cues = {}, dict[str, ArrayLike]()
        for name in _VIEW_OF:
            cohort = nearest(answered[f"{name} cohort"])
            mean, spread = cohort.mean(), max(cohort.std(), 1e-9)
            scores[name] = (enrolled[name] @ answered[name] - mean) / spread / _UNIT
            nuisance = enrolled[f"{name} nuisance"], answered[f"{name} nuisance"]
            # A strong channel makes a vector consistent, and far from the whole cohort.
            cues |= {
                f"{name} consistency": enrolled[f"{name} consistency"],
                f"{name} enrolled cohort": enrolled[f"{name} cohort"],
                f"{name} answered cohort": mean,
                f"{name} cohort spread": np.log(spread),
                f"{name} enrolled nuisance": np.linalg.norm(nuisance[0], axis=1),
                f"{name} answered nuisance": np.linalg.norm(nuisance[1]),
                f"{name} shared nuisance": np.vecdot(*nuisance),
            }
        return Comparisons.of(scores, cues)

    def _models(self) -> Iterator[tuple[str, ViewModel]]:
        return ((name, self.background.views[view]) for name, view in _VIEW_OF.items())

    def _statistics(self, spectra: Frames) -> dict[str, Statistics]:
        wide, narrow = (self.background.views[name].extractor for name in ("wide", "narrow"))
        whole, steady = wide.whole_and_steady(spectra)
        return {"wide": whole, "narrow": narrow.statistics(spectra), "steady": steady}


def _described(name: str, model: ViewModel, supervector: Floats) -> Vectors:
    vector, nuisance = model.nap.split(supervector)
    return {
        name: vector,
        f"{name} nuisance": nuisance,
        f"{name} cohort": model.cohort.scores(vector),
    }
