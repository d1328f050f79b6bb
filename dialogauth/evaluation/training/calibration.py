"""The trials that an engine's calibration learns from."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.regression import (
    NO_CEILING,
    OWNER_PRIOR,
    fit_adjustment,
    fit_calibration,
    fit_ceiling,
)
from dialogauth.evaluation.training.simulation import sittings
from dialogauth.evaluation.trials import (
    ANSWER_COUNTS,
    PreparedCorpus,
    Run,
    Trials,
    by_speaker,
    runs,
)
from dialogauth.voice.calibration import NARROW, Adjustment, Calibration, Comparisons
from dialogauth.voice.engine import Engine

FOLDS = 5
FEWEST_SPEAKERS = 10
_FEWEST_FOR_CUES = 50
"""With fewer speakers, cross-validation fits only an adjustment, as `train --refit` does."""


class Pairing(IntEnum):
    """Where the enrolment and the answers were made."""

    RECORDED = 0
    SAME_DESK = 1
    MOVED = 2
    """One side as recorded, or each at a desk of its own."""


class _Recipe(NamedTuple):
    shares: tuple[float, ...]
    """Of the loss, by `Pairing`."""
    impostor_costs: tuple[float, ...]
    """By `Pairing`. Real desks and voices surprise in ways that simulated ones do not, so an
    impostor costs more than the prior alone would say. This is the safety margin."""
    narrow_cost: float
    """More still in the telephone band, which hides much of what tells similar voices apart."""
    weight_decay: float = 0
    margin: float = 0
    """Taken off the fitted offset, for how much the fit varies with its speakers."""
    capped: bool = False
    """Whether cues may only lower the LLR that the scores would have in clean conditions."""
    left_out: tuple[str, ...] = ()
    """How the names start of cues that the engine does better without."""


_RECIPES = {
    "gmm": _Recipe((0.5, 0.3, 0.2), (0.3, 45, 1), 1, 4e-4, margin=1.5, capped=True),
    "gmm+neural": _Recipe(
        (0.35, 0.35, 0.3),
        (12, 35, 0.8),
        3,
        9e-4,
        left_out=("loud", "onset", "pause", "transient texture"),
    ),
}
_ADJUSTING = _Recipe((1, 0, 0), (1, 0, 0), 0)
_MOST_IMPOSTORS = 20_000
"""Of each pairing. More only slow the fit."""


def require_speakers(clips: Sequence[Clip]) -> None:
    """Refuse too small a manifest before any audio is read."""
    _require_enough(by_speaker(clips, Role.ENROL).keys() & by_speaker(clips, Role.TEST))


def _require_enough(owners: set[str]) -> None:
    if len(owners) < FEWEST_SPEAKERS:
        raise BadInput(
            f"A calibration needs {FEWEST_SPEAKERS} speakers with usable enrol and test clips, "
            f"but has {len(owners)}. Add a manifest with more."
        )


class _Scored(NamedTuple):
    comparisons: Comparisons
    people: list[tuple[str, str]]
    pairing: Pairing


@dataclass(frozen=True, eq=False)
class CalibrationTrials:
    corpus: PreparedCorpus
    comparisons: Comparisons
    people: NDArray[np.str_]
    """Who spoke, and who was claimed."""
    pairings: NDArray[np.int_]

    @classmethod
    def of(cls, corpus: PreparedCorpus) -> Self:
        """As recorded, which supports only an adjustment of the engine's calibration."""
        return cls._joined(corpus, _recorded(corpus))

    @classmethod
    def with_desks(cls, corpus: PreparedCorpus, engines: Sequence[Engine]) -> list[Self]:
        """Enough for a whole calibration of each engine, which the corpus's own must include."""
        corpora = [replace(corpus, engine=engine) for engine in engines]
        scored, last = [_recorded(each) for each in corpora], corpus
        for sitting in sittings(corpus.clips, corpus.engine):
            there = replace(
                corpus, voiceprints=sitting.voiceprints, observations=sitting.observations
            )
            tests = [run for desk in sitting.desks for run in _parts(desk.tests)]
            peers = [
                Run(run.clips, tuple(desk.enrolments))
                for desk in sitting.desks
                for run in _parts(desk.tests)
            ]
            for engine, found in zip(engines, scored, strict=True):
                found += _score(engine, there, there, peers, Pairing.SAME_DESK)
                found += _score(engine, corpus, there, tests, Pairing.MOVED)
                found += _score(engine, there, corpus, tests[::4], Pairing.MOVED)
                found += _score(engine, last, there, tests[::4], Pairing.MOVED)
            last = there
        return [cls._joined(*each) for each in zip(corpora, scored, strict=True)]

    @classmethod
    def to_validate(cls, corpus: PreparedCorpus, engines: Sequence[Engine]) -> list[Self]:
        """As much of the calibration as the manifest's speakers can support."""
        if len(corpus.voiceprints) >= _FEWEST_FOR_CUES:
            return cls.with_desks(corpus, engines)
        return [cls.of(replace(corpus, engine=engine)) for engine in engines]

    @classmethod
    def _joined(cls, corpus: PreparedCorpus, parts: Sequence[_Scored]) -> Self:
        people = [pair for part in parts for pair in part.people]
        _require_enough({speaker for speaker, claimed in people if speaker == claimed})
        pairings = np.repeat([part.pairing for part in parts], [len(p.people) for p in parts])
        comparisons = Comparisons.join([part.comparisons for part in parts])
        return cls(corpus, comparisons, np.array(people), pairings)

    def fit(self, without: Collection[str] = ()) -> Calibration:
        """Fit to the trials in which none of these speakers takes part."""
        engine, whole = self.corpus.engine, self.pairings.any()
        recipe = _RECIPES[engine.name] if whole else _ADJUSTING
        target = np.equal(*self.people.T)
        seen = np.asarray(~np.isin(self.people, list(without)).any(axis=1))
        if target[seen].all() or not target[seen].any():
            raise BadInput("Too few speakers share a set and gender to calibrate. Add some.")
        costs, random = np.zeros(len(seen)), np.random.default_rng(0)
        for pairing in Pairing:
            owners, impostors = (
                np.flatnonzero(seen & (self.pairings == pairing) & side)
                for side in (target, ~target)
            )
            impostors = random.permutation(impostors)[:_MOST_IMPOSTORS]
            share, cost = recipe.shares[pairing], recipe.impostor_costs[pairing]
            costs[owners] = share * OWNER_PRIOR / max(len(owners), 1)
            costs[impostors] = share * cost * (1 - OWNER_PRIOR) / max(len(impostors), 1)
        costs[~target] *= 1 + recipe.narrow_cost * self.comparisons.cues[NARROW][~target]
        ceiling = NO_CEILING
        if recipe.capped:
            wide_band = self.comparisons.cues[NARROW] < 0.5
            clean = seen & (self.pairings == Pairing.RECORDED) & (wide_band | ~wide_band.any())
            ceiling = fit_ceiling(self.comparisons.where(clean), target[clean])
        used = costs > 0
        trials = self.comparisons.where(used)
        if whole:
            cues = {k: v for k, v in trials.cues.items() if not k.startswith(recipe.left_out)}
            chosen = replace(trials, cues=cues), target[used], costs[used]
            fitted = fit_calibration(engine.fingerprint, *chosen, recipe.weight_decay)
            fitted.coefficients[-1, -1] -= recipe.margin
            return replace(fitted, ceiling=ceiling)
        shipped = replace(engine.calibration, adjustment=Adjustment())
        adjustment = fit_adjustment(shipped.llrs(trials), target[used], costs[used])
        return replace(shipped, adjustment=adjustment)

    def folds(self) -> list[list[str]]:
        names = sorted({c.speaker for c in self.corpus.clips if c.role is not Role.BACKGROUND})
        return [names[first::FOLDS] for first in range(FOLDS)]

    @cached_property
    def held_out(self) -> dict[str, Calibration]:
        """For each speaker, a calibration fitted without their fold. A fold shares one object."""
        fits = zip(self.folds(), on_all_cores(self.fit, self.folds(), "Calibrating"), strict=True)
        return {speaker: calibration for fold, calibration in fits for speaker in fold}


def _recorded(corpus: PreparedCorpus) -> list[_Scored]:
    tests = [run for count in ANSWER_COUNTS for run in runs(corpus.clips, count)]
    return _score(corpus.engine, corpus, corpus, tests, Pairing.RECORDED)


def _parts(tests: Iterable[Run]) -> Iterator[Run]:
    """A login is judged after each answer, so short runs matter as much as whole ones."""
    for run in tests:
        for count in (1, 2, 3, 5):
            for first in range(0, len(run.clips) - count + 1, 2):
                yield Run(run.clips[first : first + count], run.claimed)


def _score(
    engine: Engine,
    enrolled: PreparedCorpus,
    tested: PreparedCorpus,
    tests: Iterable[Run],
    pairing: Pairing,
) -> list[_Scored]:
    found = []
    for run in tests:
        answers = [tested.observations[clip] for clip in run.clips if clip in tested.observations]
        claimed = [name for name in run.claimed if name in enrolled.voiceprints]
        if answers and claimed:
            comparisons = engine.compare([enrolled.voiceprints[name] for name in claimed], answers)
            found.append(_Scored(comparisons, [(run.speaker, name) for name in claimed], pairing))
    return found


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
