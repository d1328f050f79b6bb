"""Telling a voiced sound in the range of speech from clatter, barks and cries."""

import numpy as np

from dialogauth.audio.utterance import RATE, Samples

_LOWEST_PITCH, _HIGHEST_PITCH = 60, 400
_BAND = (70, 2000)
"""In hertz: above rumble, and where a voice's harmonics are strong."""
_SHORTEST_LAG = RATE // 1200
_PERIODIC = 0.45
_NEARLY_BEST = 0.9
"""Every multiple of the period correlates, so the first lag that comes this close is taken."""


def is_voiced(window: Samples) -> bool:
    """Whether the autocorrelation peaks at the period of a speaking voice."""
    size = 2 * len(window)
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    power = np.abs(np.fft.rfft(window, size)) ** 2 * ((hertz > _BAND[0]) & (hertz < _BAND[1]))
    lags = np.arange(RATE // _LOWEST_PITCH)
    correlation = np.fft.irfft(power)[lags] / (1 - lags / len(window))
    inner = correlation[1:-1]
    peaks = lags[1:-1][(inner > correlation[:-2]) & (inner >= correlation[2:])]
    peaks = peaks[peaks >= _SHORTEST_LAG]
    best = correlation[peaks].max(initial=0)
    if best <= _PERIODIC * correlation[0]:
        return False
    period = peaks[correlation[peaks] >= _NEARLY_BEST * best][0]
    return bool(RATE / period <= _HIGHEST_PITCH)
