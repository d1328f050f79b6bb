"""From an engine's scores to a log-likelihood ratio, in the light of the recordings' condition.

A channel that enrolment and login share raises everyone's scores, and a change of channel lowers
them. So each score's weight, and the offset, are linear in cues that tell of the condition.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Column = NDArray[np.float64]
"""One number for each trial."""
Columns = Mapping[str, Column]

SHARED = "quiet texture"
"""The cue that best tells whether two recordings share a channel, from -1 to 1."""
SHORT = "short answers"
NARROW = "narrow band"
"""The cue that tells whether either lacks the treble, from 0 to 1."""

_UNDECIDED = 0.2
"""Uninformative LLRs stay below this, yet keep their order."""
_AGAINST = 0.5
"""The safety margin lowers every LLR. That must not end an owner's login at its first answer."""
_TOLERANCE = 0.3
"""How far the cues may stray from all that training met, in standard deviations, for free."""


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A calibration's inputs for some trials, by name."""

    scores: Columns
    """Higher is more alike."""
    cues: Columns

    @classmethod
    def of(cls, scores: Mapping[str, ArrayLike], cues: Mapping[str, ArrayLike]) -> Self:
        """A cue that is one number holds for every trial."""
        columns = {name: np.asarray(score, np.float64) for name, score in scores.items()}
        zeros = np.zeros_like(next(iter(columns.values())))
        return cls(columns, {name: zeros + np.asarray(cue) for name, cue in cues.items()})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(_joined([part.scores for part in parts]), _joined([part.cues for part in parts]))

    def where(self, wanted: NDArray[np.bool_]) -> Self:
        return type(self)(
            *({k: v[wanted] for k, v in it.items()} for it in (self.scores, self.cues))
        )


def _joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class Adjustment(NamedTuple):
    """All that a few people's recordings can support: a scale and a shift of the LLR."""

    scale: float = 1.0
    shift: float = 0.0


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rises with each score, without limit: the dialog caps what the trials cannot support."""

    fingerprint: str
    """Names the models whose scores these numbers fit."""
    scores: tuple[str, ...]
    cues: tuple[str, ...]
    ranges: NDArray[np.float64]
    """Rows of each cue's least and greatest value in training."""
    moments: NDArray[np.float64]
    """Rows of each cue's mean and standard deviation, overall and where the channel is shared."""
    coefficients: NDArray[np.float64]
    """A row for each of `inputs`' terms; a column for each score's log weight, then the offset."""
    ceiling: NDArray[np.float64]
    """If any: the coefficients of `plain_terms` in clean conditions, which no cue may exceed."""
    adjustment: Adjustment = field(default_factory=Adjustment)

    def llrs(self, trials: Comparisons) -> Column:
        scores, terms, novelty = self.inputs(trials)
        llrs = fused(scores, terms @ self.coefficients)
        if self.ceiling.size:
            plain = plain_terms(trials) @ self.ceiling
            # A shared channel can cancel a high score, but is no evidence against the speaker.
            llrs = np.minimum(plain, np.maximum(llrs, _UNDECIDED * np.tanh(plain / 10)))
        llrs = self.adjustment.scale * llrs + self.adjustment.shift
        llrs = np.maximum(llrs, _AGAINST * llrs)
        # In a condition that training never met, a high score is worth less. NaN stays NaN.
        return np.asarray(np.minimum(llrs, llrs / (1 + np.maximum(novelty - _TOLERANCE, 0))))

    def inputs(self, trials: Comparisons) -> tuple[NDArray[np.float64], ...]:
        """The scores, the terms of the linear model, and how far the cues are out of range."""
        cues = np.column_stack([trials.cues[name] for name in self.cues])
        known = np.clip(cues, *self.ranges)
        mean, spread, shared_mean, shared_spread = self.moments
        # Most cues mean one thing in a shared channel, and another outside it.
        if_shared = sharing(trials)[:, None] * (known - shared_mean) / shared_spread
        return (
            np.column_stack([trials.scores[name] for name in self.scores]),
            np.column_stack([(known - mean) / spread, if_shared, np.ones(len(cues))]),
            np.linalg.norm((cues - known) / spread, axis=1),
        )


UNTRAINED = Calibration("", (), (), np.empty(0), np.empty(0), np.empty(0), np.empty(0))
"""For an engine that is to make the trials of its own calibration. It scores nothing."""


def plain_terms(trials: Comparisons) -> NDArray[np.float64]:
    score, shortness = np.mean([*trials.scores.values()], axis=0), trials.cues[SHORT]
    return np.column_stack([score, np.minimum(shortness, 1), np.ones(len(score))])


def sharing(trials: Comparisons) -> Column:
    return np.maximum(trials.cues[SHARED], 0) ** 2


def fused(scores: NDArray[np.float64], fusion: NDArray[np.float64]) -> Column:
    """Each row of `fusion` holds the scores' log weights, then the offset."""
    return np.asarray(np.vecdot(np.exp(fusion[:, :-1]), scores) + fusion[:, -1])
