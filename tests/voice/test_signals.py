import numpy as np
import pytest
from scipy import linalg
from sklearn.mixture import GaussianMixture

from dialogauth.voice.features import lpcc, power_spectra
from dialogauth.voice.gmm import Gmm
from dialogauth.voice.normalisation import NAP, Cohort
from dialogauth.voice.views import VIEWS

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.standard_normal(16_000, np.float32)


def test_a_mixture_scores_as_scikit_learn_does():
    frames = (RANDOM.normal(size=(500, 6)) + RANDOM.integers(3, size=(500, 1))).astype(np.float32)
    theirs = GaussianMixture(4, covariance_type="diag", random_state=0).fit(frames)
    ours = Gmm(theirs.weights_, theirs.means_, theirs.covariances_)
    assert ours.log_likelihoods(frames) == pytest.approx(theirs.score_samples(frames), abs=1e-3)
    assert pytest.approx(theirs.predict_proba(frames), abs=1e-4) == ours.posteriors(frames).T


def test_cepstra_beyond_the_order_are_those_of_the_all_pole_spectrum():
    spectra = power_spectra(np.convolve(NOISE, np.float32([1, 0.8, 0.3])))
    lags = np.fft.irfft(spectra[3].astype(float))
    inverse = np.r_[1, -linalg.solve_toeplitz(lags[:14], lags[1:15])]
    expected = np.fft.irfft(-2 * np.log(np.abs(np.fft.rfft(inverse, 4096))))[1:21]
    assert lpcc(spectra, 20, 14)[3] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_microphones_smooth_colour_leaves_a_view_as_it_was(view):
    spectra = power_spectra(NOISE)
    coloured = spectra * np.geomspace(30, 3, spectra.shape[1], dtype=np.float32)
    for plain, through in zip(view.features(spectra), view.features(coloured), strict=True):
        assert np.std(plain - through) < 0.05 * np.std(plain)


def test_a_nuisance_direction_counts_for_as_little_as_it_is_told():
    nap = NAP(np.eye(3)[:1], np.array([0.75]))
    assert nap.remove(np.array([12.0, 4, 0])) == pytest.approx([0.6, 0.8, 0])


def test_a_cohort_in_bytes_scores_as_one_in_floats():
    members = RANDOM.integers(-5, 6, size=(21, 50), dtype=np.int8)
    assert Cohort(members, 0.5).scores(NOISE[:50]) == pytest.approx(
        0.5 * members @ NOISE[:50], abs=1e-4
    )
