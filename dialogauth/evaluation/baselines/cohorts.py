"""Cohort selection and score normalisation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import average, cophenet
from scipy.spatial.distance import squareform

from dialogauth.voice.gmm import Gmm

Floats = NDArray[np.float64]
Speakers = NDArray[np.intp]


def thesis_distances(likelihoods: Floats) -> Floats:
    """Equation 2.28, from the log likelihood of each speaker's speech (row) under each model."""
    losses = np.diag(likelihoods)[:, None] - likelihoods
    return np.asarray(losses + losses.T)


def kl_distances(mixtures: Sequence[Gmm]) -> Floats:
    """Symmetric Kullback-Leibler divergences, by the variational approximation.

    Mixtures have no closed form; this one is exact for single or well separated Gaussians.
    """
    return thesis_distances(np.array([[_likelihood(f, g) for g in mixtures] for f in mixtures]))


def _likelihood(source: Gmm, model: Gmm) -> float:
    """Bound the mean log likelihood under `model` of frames drawn from `source`."""
    expected = model.log_densities(source.means) - (1 / model.variances) @ source.variances.T / 2
    return float(np.logaddexp.reduce(expected) @ source.weights)


def nearest_first(distances: Floats) -> Speakers:
    """For each speaker, all the others in order of distance."""
    return _without_self(np.argsort(distances, axis=1, kind="stable"))


def cluster_mates_first(distances: Floats) -> Speakers:
    """Background lists: for each speaker, the others as they join that speaker's cluster."""
    tree = average(squareform(np.maximum(distances, 0), checks=False))
    return _without_self(np.lexsort((distances, squareform(cophenet(tree)))))


def _without_self(order: Speakers) -> Speakers:
    count = len(order)
    return np.extract(order != np.arange(count)[:, None], order).reshape(count, count - 1)


def cohorts_without(speaker: int, ranked: Speakers, size: int) -> Speakers:
    """The top of each ranked list, less the true speaker: a cohort holds no impostor."""
    head = ranked[:, : size + 1]
    return np.take_along_axis(head, np.argsort(head == speaker, kind="stable")[:, :size], axis=1)


def cohort_norm(likelihoods: Floats, cohorts: Speakers) -> Floats:
    """Equation 2.27, for every claimed speaker of one answer. An empty cohort changes nothing."""
    return np.asarray(likelihoods - likelihoods[cohorts].sum(axis=1) / max(1, cohorts.shape[1]))


def t_norm(likelihoods: Floats, cohorts: Speakers) -> Floats:
    spread = np.maximum(likelihoods[cohorts].std(axis=1), np.finfo(np.float32).eps)
    return np.asarray(cohort_norm(likelihoods, cohorts) / spread)
