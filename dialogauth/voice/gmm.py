"""Gaussian mixtures with diagonal covariances, scored by one matrix product."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dialogauth.voice.features import Frames

Floats = NDArray[np.float32]

# Smaller exponents give subnormal numbers, which slow every later product tenfold.
_LEAST_EXPONENT = np.float32(-30)


@dataclass(frozen=True, eq=False)
class Gmm:
    """One mixture, or with leading axes a stack of mixtures of one size."""

    weights: Floats
    """Shaped (..., components)."""
    means: Floats
    """Shaped (..., components, dimensions), as are the variances."""
    variances: Floats

    def log_densities(self, frames: Frames) -> Floats:
        """Each component's log density plus log weight, shaped (..., components, frames)."""
        powers = np.hstack([frames**2, frames, np.ones_like(frames[:, :1])])
        return np.reshape(self._coefficients @ powers.T, (*self.weights.shape, len(frames)))

    def log_likelihoods(self, frames: Frames) -> Floats:
        """Shaped (..., frames)."""
        posteriors, peaks = self._below_peak(frames)
        return np.asarray(np.log(posteriors.sum(axis=-2)) + peaks[..., 0, :])

    def posteriors(self, frames: Frames) -> Floats:
        """Each component's posterior for each frame, shaped (..., components, frames)."""
        posteriors, _ = self._below_peak(frames)
        posteriors /= posteriors.sum(axis=-2, keepdims=True)
        return posteriors

    def _below_peak(self, frames: Frames) -> tuple[Floats, Floats]:
        densities = self.log_densities(frames)
        peaks = densities.max(axis=-2, keepdims=True)
        densities -= peaks
        np.maximum(densities, _LEAST_EXPONENT, out=densities)
        return np.exp(densities, out=densities), peaks

    @cached_property
    def _coefficients(self) -> Floats:
        """A log density is a polynomial: these multiply x squared, x and 1."""
        precisions = 1 / self.variances
        spread = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        constants = np.log(self.weights) - spread.sum(axis=-1) / 2
        parts = [-precisions / 2, self.means * precisions, constants[..., None]]
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(self.weights.size, -1)
