"""Maximum-likelihood mixtures, grown from one Gaussian by splitting."""

from collections.abc import Sequence

import numpy as np

from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats, Gmm

ROUNDS = 5
"""EM iterations at each size."""
_FLOOR_SHARE = 0.1
_LEAST_VARIANCE = 1e-8
_SPLIT_DEVIATIONS = 0.2
_TRACE = 1e-3
"""Frames' worth of prior that leave a component where it was when no frame falls to it."""


def grow(frames: Frames, components: int) -> Gmm:
    """Fit a mixture whose size is a power of two."""
    mixture, floor, terms = one_gaussian(frames), variance_floor(frames), moment_terms(frames)
    while len(mixture.weights) < components:
        mixture = split(mixture)
        for _ in range(ROUNDS):
            mixture = maximise(mixture.posteriors(frames) @ terms, mixture, floor)
    return mixture


def one_gaussian(frames: Frames) -> Gmm:
    variances = np.maximum(frames.var(axis=0), _LEAST_VARIANCE)
    return Gmm(np.ones(1, np.float32), frames.mean(axis=0)[None], variances[None])


def variance_floor(frames: Frames) -> Floats:
    return np.asarray(np.maximum(_FLOOR_SHARE * frames.var(axis=0), _LEAST_VARIANCE))


def split(mixture: Gmm) -> Gmm:
    step = _SPLIT_DEVIATIONS * np.sqrt(mixture.variances)
    return Gmm(
        np.concatenate([mixture.weights / 2] * 2, axis=-1),
        np.concatenate([mixture.means - step, mixture.means + step], axis=-2),
        np.concatenate([mixture.variances] * 2, axis=-2),
    )


def moment_terms(frames: Frames) -> Floats:
    """1, x and x squared: weighted by a component's posteriors, they sum to its moments."""
    return np.hstack([np.ones_like(frames[:, :1]), frames, frames**2])


def maximise(moments: Floats, prior: Gmm, floor: Floats, relevance: float = _TRACE) -> Gmm:
    """The M step, in which each component of `prior` counts as `relevance` more frames."""
    sums, squares = np.split(moments[..., 1:], 2, axis=-1)
    counts = moments[..., :1] + relevance
    means = (sums + relevance * prior.means) / counts
    variances = (squares + relevance * (prior.variances + prior.means**2)) / counts - means**2
    weights = moments[..., 0] + relevance * prior.weights * prior.weights.shape[-1]
    weights = np.maximum(weights, _TRACE)
    return Gmm(weights / weights.sum(axis=-1, keepdims=True), means, np.maximum(variances, floor))


def stack(mixtures: Sequence[Gmm]) -> Gmm:
    return Gmm(
        np.stack([mixture.weights for mixture in mixtures]),
        np.stack([mixture.means for mixture in mixtures]),
        np.stack([mixture.variances for mixture in mixtures]),
    )
