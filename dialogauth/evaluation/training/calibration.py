"""Fitting an engine's calibration to a manifest's trials."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.metrics import Flags, Floats
from dialogauth.evaluation.trials import (
    ANSWER_COUNTS,
    PreparedCorpus,
    Run,
    Trials,
    by_speaker,
    pooled_runs,
    runs,
    sessions_of,
)
from dialogauth.voice.calibration import Calibration, Comparisons

FOLDS = 5
FEWEST_SPEAKERS = 10
_OWNER_PRIOR = 0.1
"""Makes the fit best near the false-accept rates at which logins are decided."""
_SCALES = {"neural": 20}
"""Bring a cosine's weight near the size of the other numbers, which the optimiser needs."""
_SLOPE_PENALTY = 1e-4
_LEAST_SMOOTHED_OWNERS = 50
"""About one owner in 50 sounds unlike their enrolment. Label smoothing assumes no more."""


def require_speakers(clips: Sequence[Clip]) -> None:
    """Refuse too small a manifest before any audio is read."""
    _require_enough(by_speaker(clips, Role.ENROL).keys() & by_speaker(clips, Role.TEST))


def _require_enough(owners: set[str]) -> None:
    if len(owners) < FEWEST_SPEAKERS:
        raise BadInput(
            f"A calibration needs {FEWEST_SPEAKERS} speakers with usable enrol and test clips, "
            f"but has {len(owners)}. Add a manifest with more."
        )


@dataclass(frozen=True, eq=False)
class CalibrationTrials:
    """The trials that a calibration learns from."""

    start: Calibration
    """Gives the allowances for shared channels, which come from the background and are kept."""
    comparisons: Comparisons
    people: NDArray[np.str_]
    """Who spoke, and who was claimed."""

    @classmethod
    def of(cls, corpus: PreparedCorpus) -> Self:
        engine, sets = corpus.engine, pooled_runs(sessions_of(corpus.clips))
        rows, people = [], []
        for run in (run for count in ANSWER_COUNTS for run in runs(corpus.clips, count)):
            answers = [
                corpus.observations[clip] for clip in run.clips if clip in corpus.observations
            ]
            claimed = [name for name in run.claimed if name in corpus.voiceprints]
            if answers and claimed and run.set in sets:
                rows.append(engine.compare([corpus.voiceprints[name] for name in claimed], answers))
                people += [(run.speaker, name) for name in claimed]
        _require_enough({speaker for speaker, claimed in people if speaker == claimed})
        return cls(engine.calibration, Comparisons.join(rows), np.array(people))

    def fit(self, without: Collection[str] = ()) -> Calibration:
        """Fit to every trial in which none of these speakers takes part."""
        from scipy.optimize import minimize

        seen = np.asarray(~np.isin(self.people, list(without)).any(axis=1))
        comparisons, target = self.comparisons.where(seen), np.equal(*self.people[seen].T)
        if target.all() or not target.any():
            raise BadInput("Too few speakers share a set and gender to calibrate. Add some.")
        owners = max(len(np.unique(self.people[seen][target, 0])), _LEAST_SMOOTHED_OWNERS)

        def loss(numbers: Floats) -> float:
            calibration = self._with(numbers)
            steepness = _SLOPE_PENALTY * calibration.short_slope**2
            return _cross_entropy(calibration.llrs(comparisons), target, owners) + steepness

        count = len(self.start.terms)
        bounds = [(0, None)] * count + [(None, None)] * 3
        best = minimize(loss, [*np.eye(count)[0], -4, 0, 0], bounds=bounds, tol=1e-10).x
        return self._with(np.round(best, 4))

    def _with(self, numbers: Floats) -> Calibration:
        *weights, offset, short_slope, short_offset = numbers.tolist()
        return structs.replace(
            self.start,
            terms={
                name: structs.replace(term, weight=weight * _SCALES.get(name, 1))
                for (name, term), weight in zip(self.start.terms.items(), weights, strict=True)
            },
            offset=offset,
            short_slope=short_slope,
            short_offset=short_offset,
        )


def fit_calibration(corpus: PreparedCorpus) -> Calibration:
    return CalibrationTrials.of(corpus).fit()


def held_out_calibrations(corpus: PreparedCorpus) -> dict[str, Calibration]:
    """Give each speaker a calibration fitted without their fold. A fold shares one object."""
    trials, calibrations = CalibrationTrials.of(corpus), dict[str, Calibration]()
    names = sorted({clip.speaker for clip in corpus.clips if clip.role is not Role.BACKGROUND})
    for fold in (names[first::FOLDS] for first in range(FOLDS)):
        calibrations |= dict.fromkeys(fold, trials.fit(without=fold))
    return calibrations


def trials_under(
    corpus: PreparedCorpus, calibrations: Mapping[str, Calibration], answers: int
) -> Trials:
    """Score each speaker's trials with the calibration that is given for them."""
    engine = corpus.engine

    def score(run: Run) -> Floats:
        own = replace(engine, calibration=calibrations[run.speaker])
        return replace(corpus, engine=own).score(run)

    tests = runs(corpus.clips, answers)
    return Trials.of(tests, list(map(score, tests)))


def _cross_entropy(llrs: Floats, target: Flags, owners: int) -> float:
    """Labels are smoothed (Platt), so that trials without errors give no infinite LLR.

    One person's trials fail together, so the owners' smoothing counts people, not trials.
    """
    odds = llrs + np.log(_OWNER_PRIOR / (1 - _OWNER_PRIOR))
    sides = (
        (_OWNER_PRIOR, odds[target], owners),
        (1 - _OWNER_PRIOR, -odds[~target], np.sum(~target)),
    )
    return sum(
        prior * float(np.mean(np.logaddexp(0, -right) + right / (count + 2)))
        for prior, right, count in sides
    )
