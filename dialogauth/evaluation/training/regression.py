"""Logistic regression of the calibration, and of an office's adjustment to it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dialogauth.evaluation.metrics import Flags, Floats
from dialogauth.voice.calibration import (
    Adjustment,
    Calibration,
    Comparisons,
    fused,
    plain_terms,
    sharing,
)

OWNER_PRIOR = 0.1
"""Makes the fit best near the false-accept rates at which logins are decided."""
_PRIOR_ODDS = np.log(OWNER_PRIOR / (1 - OWNER_PRIOR))
_SMOOTHED = (1e-5, 0.99)
"""The labels of impostors and owners. About one owner in 100 sounds unlike their enrolment."""
_SCORE_DECAY = 10
"""Times the offset's, since a wrong weight does more harm."""
_ADJUSTMENT_DECAY = 2e-4
"""A few people, who are all told apart, could otherwise give any scale."""
_ITERATIONS = 300
_CEILING_COST = 0.5
"""An impostor's. The ceiling is only a bound, and the cues stop some of those whom it passes."""
NO_CEILING = np.empty(0)


def fit_calibration(
    fingerprint: str, trials: Comparisons, target: Flags, costs: Floats, weight_decay: float
) -> Calibration:
    from scipy.optimize import minimize

    cues, shared = np.column_stack([*trials.cues.values()]), sharing(trials)
    shared_mean = np.average(cues, axis=0, weights=shared + 1e-9)
    shared_spread = np.std(shared[:, None] * (cues - shared_mean), axis=0)
    untrained = Calibration(
        fingerprint,
        tuple(trials.scores),
        tuple(trials.cues),
        np.array([cues.min(axis=0), cues.max(axis=0)]),
        np.array([cues.mean(axis=0), cues.std(axis=0) + 1e-6, shared_mean, shared_spread + 1e-6]),
        np.zeros((2 * cues.shape[1] + 1, len(trials.scores) + 1)),
        NO_CEILING,
    )
    scores, terms, _ = untrained.inputs(trials)
    decay = np.zeros_like(untrained.coefficients)
    decay[:-1] = weight_decay * np.array([*[_SCORE_DECAY] * scores.shape[1], 1])

    def loss(numbers: Floats) -> tuple[float, Floats]:
        coefficients = numbers.reshape(decay.shape)
        fusion = terms @ coefficients
        entropy, errors = _cross_entropy(fused(scores, fusion), target, costs)
        slopes = errors[:, None] * np.column_stack([np.exp(fusion[:, :-1]) * scores, errors**0])
        gradient = terms.T @ slopes + 2 * decay * coefficients
        return entropy + np.sum(decay * coefficients**2), gradient.ravel()

    start = np.zeros(decay.size)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    return replace(untrained, coefficients=best.reshape(decay.shape))


def fit_ceiling(trials: Comparisons, target: Flags) -> Floats:
    from scipy.optimize import minimize

    terms = plain_terms(trials)
    impostor = _CEILING_COST * (1 - OWNER_PRIOR) / np.sum(~target)
    costs = np.where(target, OWNER_PRIOR / np.sum(target), impostor)

    def loss(coefficients: Floats) -> float:
        return _cross_entropy(terms @ coefficients, target, costs)[0]

    return np.asarray(minimize(loss, np.zeros(3), tol=1e-8).x)


def fit_adjustment(llrs: Floats, target: Flags, costs: Floats) -> Adjustment:
    from scipy.optimize import minimize

    def loss(numbers: Floats) -> float:
        log_scale, shift = numbers
        entropy, _ = _cross_entropy(np.exp(log_scale) * llrs + shift, target, costs)
        return float(entropy + _ADJUSTMENT_DECAY * (10 * log_scale**2 + shift**2))

    log_scale, shift = minimize(loss, [0, 0], tol=1e-8).x.tolist()
    return Adjustment(round(float(np.exp(log_scale)), 3), round(shift, 3))


def _cross_entropy(llrs: Floats, target: Flags, costs: Floats) -> tuple[float, NDArray[np.float64]]:
    """Also its slope in each LLR."""
    odds, labels = llrs + _PRIOR_ODDS, np.take(_SMOOTHED, target)
    softplus = np.logaddexp(0, odds)
    return float(costs @ (softplus - labels * odds)), costs * (np.exp(odds - softplus) - labels)
