"""Undoing some of what a room and a microphone do to speech, for the VAD and the recogniser."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dialogauth.audio.utterance import RATE, Samples

Spectra = NDArray[np.complex64]
"""Shaped (frequencies, frames)."""

_WIDTH, _HOP = 512, 128
_HERTZ = np.fft.rfftfreq(_WIDTH, 1 / RATE)
_HANN = np.hanning(_WIDTH + 1)[:-1].astype(np.float32)
_TINY = 1e-12

_SPEECH_CORNER = 500
"""In hertz: the long-term spectrum of speech is flat up to here, then falls 6 dB an octave."""
_SPEECH_BAND = (_HERTZ > 150) & (_HERTZ < 3400)
_SMOOTHING_OCTAVES = 0.4
_MOST_DECIBELS = 25

_DELAY, _TAPS = 3, 10
"""In frames: echoes are predicted from the sound of 24 to 96 ms before."""
_POWER_FLOOR = 1e-3
_LOADING = 1e-3


def equalise(samples: Samples, strength: float = 1) -> Samples:
    """Move the long-term spectrum towards that of speech, which removes a microphone's colour."""
    frames = np.pad(samples, (0, -len(samples) % _WIDTH)).reshape(-1, _WIDTH)
    power = np.mean(np.abs(np.fft.rfft(frames * _HANN)) ** 2, axis=0)
    octaves = np.log2(_HERTZ + 100)
    near = np.exp(-0.5 * ((octaves[:, None] - octaves) / _SMOOTHING_OCTAVES) ** 2)
    envelope = np.sum(near * power, axis=1) / near.sum(axis=1) + _TINY
    excess = 10 * np.log10(envelope * (1 + (_HERTZ / _SPEECH_CORNER) ** 2))
    gain = strength * (np.median(excess[_SPEECH_BAND]) - excess).clip(
        -_MOST_DECIBELS, _MOST_DECIBELS
    )
    response = np.fft.fftshift(np.fft.irfft(10 ** (gain / 20))) * _HANN
    return np.convolve(samples, response.astype(np.float32))[_WIDTH // 2 :][: len(samples)]


def dereverberate(samples: Samples) -> Samples:
    """Weighted prediction error (WPE): subtract from each frame what earlier ones predict."""
    spectra = _stft(samples)
    delayed = np.pad(spectra, ((0, 0), (_DELAY + _TAPS - 1, 0)))
    past = sliding_window_view(delayed, _TAPS, axis=1)[:, : spectra.shape[1]]
    power = sliding_window_view(np.pad(np.abs(spectra) ** 2, 1, "edge"), (3, 3)).mean(axis=(2, 3))
    power = np.maximum(power, _POWER_FLOOR * power.max(axis=1, keepdims=True) + _TINY)
    weighted = (past.conj() / power[..., None]).mT
    covariance = weighted @ past
    loading = _LOADING * np.trace(covariance, axis1=1, axis2=2).real / _TAPS + _TINY
    covariance += loading[:, None, None] * np.eye(_TAPS)
    filters = np.linalg.solve(covariance, weighted @ spectra[..., None])
    return _inverse_stft(spectra - (past @ filters)[..., 0])[: len(samples)]


def _stft(samples: Samples) -> Spectra:
    frames = sliding_window_view(np.pad(samples, _WIDTH), _WIDTH)[::_HOP]
    return np.asarray(np.fft.rfft(frames * np.sqrt(_HANN)).T, np.complex64)


def _inverse_stft(spectra: Spectra) -> Samples:
    overlap = _WIDTH // _HOP
    frames = (np.fft.irfft(spectra.T) * np.sqrt(_HANN)).reshape(-1, overlap, _HOP)
    hops = np.zeros((len(frames) + overlap - 1, _HOP), np.float32)
    for offset in range(overlap):
        hops[offset : offset + len(frames)] += frames[:, offset]
    return hops.ravel()[_WIDTH:] / np.float32(overlap / 2)
