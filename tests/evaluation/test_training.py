"""The steps of training that lean on other libraries, on data small enough for the quick tests."""

import io

import numpy as np
import pytest

from dialogauth.evaluation.training.regression import fit_adjustment, fit_calibration
from dialogauth.evaluation.training.ubm import _fit_ubm, fit_nap
from dialogauth.voice.calibration import SHARED, SHORT, Comparisons
from dialogauth.voice.trained import EmbeddingSpace

POINTS = np.random.default_rng(0).normal(size=(4000, 4)).astype(np.float32)


def test_the_mixture_has_the_mean_of_its_frames():
    mixture = _fit_ubm(POINTS + 3)
    assert mixture.weights @ mixture.means == pytest.approx([3] * 4, abs=0.1)


def test_the_nuisance_is_the_direction_that_moves_most():
    nap = fit_nap(POINTS * [1, 9, 1, 1], count=1, strength=0.5)
    assert np.abs(nap.directions[0]) == pytest.approx([0, 1, 0, 0], abs=0.05)


def test_a_saved_model_holds_no_option_as_an_array():
    model = EmbeddingSpace(*[POINTS[:4]] * 5)
    assert "allow_pickle" not in np.load(io.BytesIO(model.to_bytes()))


def test_the_calibration_learns_that_a_shared_channel_raises_everyone():
    random = np.random.default_rng(0)
    target, shared = random.random(4000) < 0.1, random.random(4000)
    score = 2 * target + 3 * shared + random.normal(0, 0.4, 4000)
    cues = {SHARED: shared, SHORT: 0 * shared}
    costs = np.full(4000, 1 / 4000)
    fitted = fit_calibration("", Comparisons({"s": score}, cues), target, costs, 1e-4)
    apart, together = fitted.llrs(
        Comparisons({"s": np.full(2, 2.6)}, {SHARED: np.array([0.2, 0.9]), SHORT: np.zeros(2)})
    )
    assert apart > 3 > -3 > together
    llrs = fitted.llrs(Comparisons({"s": score}, cues))
    assert fit_adjustment(llrs + 3, target, costs).shift < -1
