"""Whisper's log-mel spectrogram."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dialogauth.audio.utterance import RATE, Samples

FRAMES_PER_SECOND = 100
_HOP = RATE // FRAMES_PER_SECOND
_WIDTH = 400
_DECADES_KEPT = 8
_USUAL_PEAK, _FAINTEST_PEAK = 1, -2


def log_mel(samples: Samples, bands: int, frames: int) -> NDArray[np.float32]:
    """Give `frames` frames, shaped (bands, frames), with silence after the samples."""
    sound = np.pad(samples, (0, frames * _HOP))[: frames * _HOP]
    pieces = sliding_window_view(np.pad(sound, _WIDTH // 2, "reflect"), _WIDTH)[::_HOP][:frames]
    window = np.hanning(_WIDTH + 1)[:-1].astype(np.float32)
    power = np.abs(np.fft.rfft(pieces * window)) ** 2
    # A matrix product would wake BLAS threads, which then spin on the recogniser's cores.
    decades = np.log10(np.maximum(np.einsum("bk,fk->bf", _filters(bands), power), 1e-10))
    # Silence then has the same value after any recording, however loud.
    under_peak = np.maximum(decades - max(decades.max(), _FAINTEST_PEAK), -_DECADES_KEPT)
    return np.ascontiguousarray((under_peak + _USUAL_PEAK + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz (15 mels), then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_WIDTH, 1 / RATE)
    slopes = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    return np.asarray(np.maximum(slopes, 0) * 2 / (high - low), np.float32)
