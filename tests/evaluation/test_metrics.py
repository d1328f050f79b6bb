import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_curve

from dialogauth.evaluation import metrics


def trials(people=20, each=10, seed=0):
    """Everyone against everyone, with some owners always harder to recognise than others."""
    random = np.random.default_rng(seed)
    speakers, claimed = np.repeat(np.indices((people, people)).reshape(2, -1), each, axis=1)
    ease = random.normal(3, 1, people)
    scores = random.normal(-1.5, 1, len(speakers)) + ease[speakers] * (speakers == claimed)
    return scores, speakers, claimed


def reference_eer(target, scores, weights=None):
    false_accepts, hits, _ = roc_curve(target, scores, sample_weight=weights)
    return brentq(lambda rate: 1 - rate - np.interp(rate, false_accepts, hits), 0, 1)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_the_measures_agree_with_scikit_learn_even_when_scores_tie(decimals):
    scores, speakers, claimed = trials()
    scores, target = scores.round(decimals), speakers == claimed
    false_accepts, hits, _ = roc_curve(target, scores)
    balance = np.where(target, 1 / target.sum(), 1 / (~target).sum())
    found = metrics.detection(scores, speakers, claimed)
    assert found.eer.value == pytest.approx(reference_eer(target, scores))
    assert found.min_dcf.value == pytest.approx(min(1 - hits + 99 * false_accepts))
    nats = log_loss(target, 1 / (1 + np.exp(-scores)), sample_weight=balance)
    assert found.cllr.value == pytest.approx(nats / np.log(2))


def test_two_gaussians_give_the_closed_form():
    quantiles = norm.ppf(np.linspace(0, 1, 20_001)[1:-1])
    assert metrics.eer(quantiles + 3, quantiles) == pytest.approx(norm.cdf(-1.5), abs=1e-4)


@pytest.mark.parametrize(("owner", "impostor", "rate"), [(2, 1, 0), (1, 1, 0.5), (1, 2, 1)])
def test_perfect_useless_and_inverted_scores(owner, impostor, rate):
    assert metrics.eer([owner], [impostor]) == rate


def test_the_interval_is_that_of_plainly_resampling_speakers():
    scores, speakers, claimed = trials(each=4)
    target, random = speakers == claimed, np.random.default_rng(1)
    rates = []
    for _ in range(300):
        copies = np.bincount(random.integers(20, size=20), minlength=20)
        weights = copies[speakers] * np.where(target, 1, copies[claimed])
        rates.append(reference_eer(target, scores, weights))
    _, *interval = metrics.detection(scores, speakers, claimed).eer
    assert interval == pytest.approx(np.percentile(rates, [2.5, 97.5]), abs=0.015)


def test_repeating_the_same_speakers_does_not_narrow_an_interval():
    accepted, speakers = np.arange(400) < 100, np.arange(400)
    once = metrics.mean_estimate(accepted, speakers)
    assert once.high - once.low == pytest.approx(3.92 * np.sqrt(0.25 * 0.75 / 400), rel=0.15)
    assert metrics.mean_estimate(np.tile(accepted, 9), np.tile(speakers, 9)) == once


def test_a_change_is_measured_on_the_same_draws():
    scores, speakers, claimed = trials()
    assert metrics.eer_change(scores, 2 * scores, speakers, claimed) == (0, 0, 0)
    assert metrics.eer_change(scores, scores + (speakers == claimed), speakers, claimed).high < 0
