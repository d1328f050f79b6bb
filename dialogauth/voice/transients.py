"""A time-frequency mask for clicks, ticks and key presses.

Such a sound is the same for everyone at one desk, so in the statistics it makes any two people
alike. It is told from speech by its shape alone: broad in frequency, and shorter than a syllable.
"""

import numpy as np

from dialogauth.voice.features import Frames

_BROAD_FILTERS = 9
_BRIEF_FRAMES = 9
_RISE = 1.3
"""In nats above the surrounding frames: the rise at which half of a cell is masked."""
_STEEPNESS = 4


def steadiness(log_mel: Frames) -> Frames:
    """From 1 where the sound is steady to 0 on a transient, shaped as the input is."""
    broad = neighbours(log_mel.T, _BROAD_FILTERS).mean(axis=0).T
    # A morphological opening keeps only what lasts.
    lasting = neighbours(erode(broad, _BRIEF_FRAMES), _BRIEF_FRAMES).max(axis=0)
    rise = neighbours(broad - lasting, 3).max(axis=0)
    return np.asarray(0.5 - 0.5 * np.tanh(_STEEPNESS / 2 * (rise - _RISE)), np.float32)


def erode(frames: Frames, width: int) -> Frames:
    """The minimum over `width` frames around each."""
    return np.asarray(neighbours(frames, width).min(axis=0))


def neighbours(rows: Frames, width: int) -> Frames:
    """The rows shifted by each of `width` steps, stacked."""
    padded = np.pad(rows, ((width // 2, width // 2), (0, 0)), "symmetric")
    return np.stack([padded[shift : shift + len(rows)] for shift in range(width)])
