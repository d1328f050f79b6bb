import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from dialogauth.evaluation.baselines import mixtures

RANDOM = np.random.default_rng(0)
FRAMES = (RANDOM.normal(size=(900, 3)) + RANDOM.integers(2, size=(900, 3)) * 2).astype(np.float32)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_each_doubling_is_five_rounds_of_scikit_learns_em():
    start = mixtures.split(mixtures.grow(FRAMES, 4))
    reference = GaussianMixture(
        8,
        covariance_type="diag",
        tol=0,
        max_iter=5,
        init_params="random",
        weights_init=start.weights / start.weights.astype(float).sum(),
        means_init=start.means,
        precisions_init=1 / start.variances,
    ).fit(FRAMES.astype(float))
    grown = mixtures.grow(FRAMES, 8)
    assert grown.weights == pytest.approx(reference.weights_, abs=1e-4)
    assert grown.means == pytest.approx(reference.means_, abs=1e-3)
    assert grown.variances == pytest.approx(reference.covariances_, abs=1e-3)


def test_floors_keep_a_mixture_sound_with_more_gaussians_than_frames():
    grown = mixtures.grow(FRAMES[:10], 64)
    assert grown.variances.min(axis=0) == pytest.approx(FRAMES[:10].var(axis=0) / 10)
    assert np.isfinite(grown.log_likelihoods(FRAMES)).all()
