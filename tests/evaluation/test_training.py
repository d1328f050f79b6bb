"""The steps of training that lean on other libraries, on data small enough for the quick tests."""

import io

import numpy as np
import pytest

from dialogauth.evaluation.training.ubm import _fit_ubm, fit_nap
from dialogauth.voice.trained import EmbeddingSpace

POINTS = np.random.default_rng(0).normal(size=(4000, 4)).astype(np.float32)


def test_the_mixture_has_the_mean_of_its_frames():
    mixture = _fit_ubm(POINTS + 3)
    assert mixture.weights @ mixture.means == pytest.approx([3] * 4, abs=0.1)


def test_the_nuisance_is_the_direction_that_moves_most():
    nap = fit_nap(POINTS * [1, 9, 1, 1], count=1, strength=0.5)
    assert np.abs(nap.directions[0]) == pytest.approx([0, 1, 0, 0], abs=0.05)


def test_a_saved_model_holds_no_option_as_an_array():
    model = EmbeddingSpace(POINTS[0], fit_nap(POINTS, count=1, strength=0.5), POINTS[1])
    assert "allow_pickle" not in np.load(io.BytesIO(model.to_bytes()))
