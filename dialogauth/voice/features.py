"""From samples to cepstra. Every array has one row to each frame of 10 ms."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dialogauth.audio.utterance import RATE, Samples

Frames = NDArray[np.float32]
Hertz = float
Band = tuple[Hertz, Hertz]

STEP = RATE // 100
FULL_BAND: Band = (0, RATE / 2)
TELEPHONE_BAND: Band = (300, 3400)

_FFT_SIZE = 512
_FREQUENCIES = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE)
_EMPHASIS = np.float32(0.97)
_FLOOR = np.float32(1e-10)


def power_spectra(samples: Samples, milliseconds: float = 25.0) -> Frames:
    """Pre-emphasise, and transform Hamming windows of at most 32 ms."""
    length = round(milliseconds * RATE / 1000)
    sound = np.pad(samples, (1, max(0, length - len(samples))))
    windows = sliding_window_view(sound[1:] - _EMPHASIS * sound[:-1], length)[::STEP]
    spectra = np.fft.rfft(windows * np.hamming(length).astype(np.float32), _FFT_SIZE)
    return np.asarray(spectra.real**2 + spectra.imag**2 + _FLOOR, np.float32)


def log_energy(spectra: Frames, band: Band = FULL_BAND) -> Frames:
    return np.asarray(np.log(spectra[:, _bins(band)].sum(axis=1)))


def cepstra_with_level(spectra: Frames, count: int, filters: int, band: Band) -> Frames:
    """The first `count` mel cepstra, from cepstrum 0."""
    return np.asarray(np.log(spectra @ mel_bank(filters, band)) @ cosine_basis(filters)[:, :count])


def mfcc(spectra: Frames, count: int, filters: int, band: Band = FULL_BAND) -> Frames:
    """Mel cepstra 1 to `count`."""
    return cepstra_with_level(spectra, count + 1, filters, band)[:, 1:]


def lpcc(spectra: Frames, count: int, order: int, band: Band = FULL_BAND) -> Frames:
    """Cepstra 1 to `count` of an all-pole model fitted to the band alone."""
    predictor = _levinson((spectra[:, _bins(band)] @ _lag_basis(order, band)).T)
    cepstra = np.zeros((count, len(spectra)))
    cepstra[:order] = predictor[:count]
    for n in range(1, count):
        k = np.arange(max(0, n - order), n)
        cepstra[n] += (k + 1) / (n + 1) @ (cepstra[k] * predictor[n - 1 - k])
    return cepstra.T.astype(np.float32)


def deltas(frames: Frames, reach: int = 2) -> Frames:
    """The slope of a line fitted to `reach` frames on each side."""
    steps = np.arange(-reach, reach + 1, dtype=np.float32)
    padded = frames[np.clip(np.arange(-reach, len(frames) + reach), 0, len(frames) - 1)]
    return np.asarray(sliding_window_view(padded, len(steps), axis=0) @ (steps / (steps @ steps)))


def with_deltas(frames: Frames, orders: int = 2) -> Frames:
    parts = [frames]
    for _ in range(orders):
        parts.append(deltas(parts[-1]))
    return np.hstack(parts)


@cache
def mel_bank(filters: int, band: Band = FULL_BAND) -> Frames:
    """Triangles evenly spaced in mel, shaped (bins, filters)."""
    low, high = _mel(np.array(band))
    edges, width = np.linspace(low, high, filters + 2, retstep=True)
    distances = np.abs(_mel(_FREQUENCIES)[:, None] - edges[1:-1]) / width
    return np.asarray(np.maximum(0, 1 - distances), np.float32)


@cache
def cosine_basis(size: int) -> Frames:
    """The DCT-II, shaped (inputs, outputs)."""
    angles = np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(size))
    return np.asarray(np.sqrt(2 / size) * np.cos(angles), np.float32)


def _mel(hertz: NDArray[np.floating]) -> NDArray[np.floating]:
    return 1127 * np.log1p(hertz / 700)


def _bins(band: Band) -> slice:
    low, high = (round(edge * _FFT_SIZE / RATE) for edge in band)
    return slice(low, high + 1)


@cache
def _lag_basis(order: int, band: Band) -> NDArray[np.float64]:
    """Takes the band's power to an autocorrelation, as if the band were the whole spectrum."""
    angles = np.linspace(0, np.pi, len(_FREQUENCIES[_bins(band)]))
    basis = np.cos(np.outer(angles, np.arange(order + 1)))
    basis[[0, -1]] /= 2
    return np.asarray(basis)


def _levinson(lags: NDArray[np.float64]) -> NDArray[np.float64]:
    """Solve for the predictors of all frames at once; both arrays are shaped (lag, frame)."""
    predictor = np.zeros_like(lags[1:])
    # A trace of white noise keeps the predictor of a pure tone stable.
    error = lags[0] * (1 + 1e-9)
    for n in range(len(predictor)):
        reflection = (lags[n + 1] - np.einsum("kt,kt->t", predictor[:n], lags[n:0:-1])) / error
        predictor[:n] -= reflection * predictor[:n][::-1]
        predictor[n] = reflection
        error = error * (1 - reflection**2)
    return predictor
