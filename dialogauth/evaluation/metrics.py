"""Error rates of scores, with confidence intervals from a bootstrap over speakers.

Rates are shares from 0 to 1. `owners` and `impostors` are scores; one at the threshold passes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

OWNER_PRIOR = 0.01
"""The prior of the detection cost, in which a miss and a false accept cost the same."""
RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 50
_RESAMPLED_THRESHOLDS = 300


class Estimate(NamedTuple):
    """A measured value with its 95 % interval."""

    value: float
    low: float
    high: float


class Detection(NamedTuple):
    eer: Estimate
    min_dcf: Estimate
    cllr: Estimate


def error_rates(owners: ArrayLike, impostors: ArrayLike) -> tuple[Floats, Floats]:
    """Give the rates of misses and of false accepts at each corner of the DET curve."""
    owners, impostors = np.sort(owners), np.sort(impostors)
    thresholds = _corners(owners)
    return (
        np.searchsorted(owners, thresholds) / len(owners),
        1 - np.searchsorted(impostors, thresholds) / len(impostors),
    )


def eer(owners: ArrayLike, impostors: ArrayLike) -> float:
    return float(_crossing(*error_rates(owners, impostors)))


def min_dcf(owners: ArrayLike, impostors: ArrayLike) -> float:
    """minDCF: the detection cost at the best threshold. Rejecting everyone costs 1."""
    return float(_least_cost(*error_rates(owners, impostors)))


def cllr(owners: ArrayLike, impostors: ArrayLike) -> float:
    """Cllr: the cost in bits of reading the scores as LLRs. Always answering 0 costs 1."""
    return float(_bits(np.asarray(owners)).mean() + _bits(-np.asarray(impostors)).mean()) / 2


def mean_estimate(
    values: ArrayLike, speakers: ArrayLike, claimed: ArrayLike | None = None
) -> Estimate:
    """Estimate a rate or a mean from one value a trial, such as whether it was accepted.

    `speakers` names who spoke in each trial, and `claimed` whom they claimed to be.
    """
    values = np.asarray(values, np.float64)
    columns = sparse.csr_array(np.stack([values, np.ones_like(values)], axis=1))
    sums, counts = _resampled_sums(columns, speakers, speakers if claimed is None else claimed).T
    return _estimate(float(values.mean()), sums[counts > 0] / counts[counts > 0])


def detection(scores: Floats, speakers: ArrayLike, claimed: ArrayLike) -> Detection:
    """Measure trials, in which the owner is a speaker who claims to be themself."""
    target: Flags = np.equal(speakers, claimed)
    values = (measure(scores[target], scores[~target]) for measure in (eer, min_dcf, cllr))
    return Detection(*map(_estimate, values, _resampled_detection(scores, speakers, claimed)))


def eer_change(before: Floats, after: Floats, speakers: ArrayLike, claimed: ArrayLike) -> Estimate:
    """Compare two scorings of the same trials, on the same draws of speakers."""
    target: Flags = np.equal(speakers, claimed)
    old, new = (_resampled_detection(scores, speakers, claimed)[0] for scores in (before, after))
    change = eer(after[target], after[~target]) - eer(before[target], before[~target])
    return _estimate(change, new - old)


def _resampled_detection(
    scores: Floats, speakers: ArrayLike, claimed: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """Give EER, minDCF and Cllr for each draw of speakers, from histograms of the scores."""
    target: Flags = np.equal(speakers, claimed)
    owners = np.sort(scores[target])
    # The errors lie among the lowest owners, so thresholds thin out above those.
    ranks = np.geomspace(1, len(owners), _RESAMPLED_THRESHOLDS).round().astype(int)
    thresholds = _corners(owners[ranks - 1])
    bins = np.searchsorted(thresholds, scores, side="right") - 1
    trials, width = np.arange(len(scores)), len(thresholds)
    counts = sparse.csr_array(
        (np.ones(len(scores)), (trials, bins + width * target)), shape=(len(scores), 2 * width)
    )
    losses = sparse.csr_array((_bits(np.where(target, scores, -scores)), (trials, 1 * target)))
    sums = _resampled_sums(sparse.csr_array(sparse.hstack([counts, losses])), speakers, claimed)

    histograms, lost = sums[:, :-2].reshape(-1, 2, width), sums[:, -2:]
    has_both = histograms.sum(axis=2).all(axis=1)
    histograms, lost = histograms[has_both], lost[has_both]
    totals = histograms.sum(axis=2)
    below = (histograms.cumsum(axis=2) - histograms) / totals[..., None]
    misses, false_accepts = below[:, 1], 1 - below[:, 0]
    return (
        _crossing(misses, false_accepts),
        _least_cost(misses, false_accepts),
        (lost / totals).mean(axis=1),
    )


def _corners(owners: Floats) -> Floats:
    levels = np.unique(owners).astype(np.float64)
    return np.unique(np.r_[-np.inf, levels, np.nextafter(levels, np.inf), np.inf])


def _crossing(misses: Floats, false_accepts: Floats) -> Floats:
    gap = misses - false_accepts
    after = np.argmax(gap >= 0, axis=-1, keepdims=True)
    gap0, gap1, miss0, miss1 = (
        np.take_along_axis(curve, at, -1)[..., 0]
        for curve in (gap, misses)
        for at in (after - 1, after)
    )
    return np.asarray(miss0 + (miss1 - miss0) * gap0 / (gap0 - gap1))


def _least_cost(misses: Floats, false_accepts: Floats) -> Floats:
    return np.asarray(np.min(misses + false_accepts * (1 - OWNER_PRIOR) / OWNER_PRIOR, axis=-1))


def _bits(llrs: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, -llrs) / np.log(2))


def _resampled_sums(columns: sparse.csr_array, speakers: ArrayLike, claimed: ArrayLike) -> Floats:
    """Sum each column over the trials, once for every draw of speakers with replacement.

    A trial between two people counts once for each pair of their copies: one easily imitated
    voice ties its trials together just as one good imitator does.
    """
    people, who = np.unique(np.stack([speakers, claimed]), return_inverse=True)
    count = len(people)
    pairs, pair = np.unique(who[0] * count + who[1], return_inverse=True)
    by_pair = columns.T @ sparse.csr_array((np.ones(len(pair)), (np.arange(len(pair)), pair)))
    first, second = np.divmod(pairs, count)
    copies = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).T
    sums = [
        by_pair @ (draws[first] * np.where((first == second)[:, None], 1.0, draws[second]))
        for draws in np.hsplit(copies, RESAMPLES // _RESAMPLES_AT_ONCE)
    ]
    return np.hstack(sums).T


def _estimate(value: float, resampled: Floats) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(value, min(value, float(low)), max(value, float(high)))
