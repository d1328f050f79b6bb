import numpy as np
import pytest

from dialogauth.evaluation.baselines import cohorts
from dialogauth.evaluation.baselines.fusion import RULES
from dialogauth.voice.gmm import Gmm


def gaussians(means, variances):
    shape = len(means), 1
    weights = np.full(len(means), 1 / len(means))
    return Gmm(weights, np.reshape(means, shape).astype(float), np.reshape(variances, shape))


# Of N(0, 1) and N(2, 4): (v1/v2 + v2/v1 - 2 + d^2/v1 + d^2/v2) / 2.
SYMMETRIC_KL = (1 / 4 + 4 - 2 + 4 + 1) / 2


def test_the_thesis_distance_tends_to_the_symmetric_divergence():
    models = gaussians([0], [1.0]), gaussians([2], [4.0])
    noise = np.random.default_rng(0).normal(size=(100_000, 1))
    crossed = [[m.log_likelihoods(said).mean() for m in models] for said in (noise, 2 + 2 * noise)]
    expected = np.array([[0, SYMMETRIC_KL], [SYMMETRIC_KL, 0]])
    assert cohorts.thesis_distances(np.array(crossed)) == pytest.approx(expected, rel=0.01)


def test_the_kl_distance_is_exact_for_well_separated_gaussians():
    pair = [gaussians([0, 50], [1.0, 1.0]), gaussians([52, 2], [4.0, 4.0])]
    assert cohorts.kl_distances(pair)[0, 1] == pytest.approx(SYMMETRIC_KL, rel=1e-3)


def test_a_background_list_takes_cluster_mates_before_a_nearer_outsider():
    places = np.array([0, 1, 2.2, 4.2, 5])
    distances = np.abs(places - places[:, None])
    assert cohorts.nearest_first(distances)[2].tolist() == [1, 3, 0, 4]
    assert cohorts.cluster_mates_first(distances)[2].tolist() == [1, 0, 3, 4]


def test_a_cohort_holds_neither_the_claimed_speaker_nor_the_impostor():
    ranked = cohorts.nearest_first(np.abs(np.arange(4) - np.arange(4)[:, None]))
    assert cohorts.cohorts_without(1, ranked, 2).tolist() == [[2, 3], [0, 2], [3, 0], [2, 0]]


def test_normalisations_follow_their_equations():
    likelihoods, lists = np.array([10.0, 2, 6]), np.array([[1, 2], [0, 2], [0, 1]])
    assert cohorts.cohort_norm(likelihoods, lists).tolist() == [6, -6, 0]
    assert cohorts.t_norm(likelihoods, lists).tolist() == [3, -3, 0]
    assert cohorts.cohort_norm(likelihoods, lists[:, :0]).tolist() == [10, 2, 6]


def test_fusion_rules_follow_their_names():
    scores, lengths = np.array([[1.0], [2.0], [9.0]]), [100, 100, 200]
    fused = {name: rule(scores, lengths).item() for name, rule in RULES.items()}
    assert fused == {"mean": 4, "weighted": 5.25, "median": 2, "max": 9, "min": 1}
