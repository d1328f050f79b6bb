"""Degradations: how noisy, reverberant, narrowband and faint a recording is.

Two speakers sound more alike when recorded with the same noise, room or filter, so the calibration
discounts each degradation that an enrolment and a login share.
"""

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.quality import Decibels, Speech
from dialogauth.domain.errors import BadInput
from dialogauth.voice.features import Frames, log_energy, power_spectra
from dialogauth.voice.gmm import Floats

DEGRADATIONS = ("faint noise", "noise", "loud noise", "echo", "narrow band", "low level")
NARROW = DEGRADATIONS.index("narrow band")

# In decibels: the measure at which each degradation starts to count, and counts in full.
_NEGLIGIBLE = np.array([30, 22, 16, 9.5, -22, -40])
_SEVERE = np.array([22, 16, 8, 7, -32, -50])

_DECIBELS = 10 / np.log(10)
_VOICE_BAND = (100, 3600)
_TREBLE_BAND = (4500, 7000)
_DECAY_FRAMES = 5
_GATED = 1e-6
_FLOOR = 1e-8


def audible_spectra(speech: Speech) -> Frames:
    """Leave out the digital silence that noise gates and editors put between words."""
    if not np.isfinite(speech.samples).all():
        raise BadInput("The recording holds samples that are not finite numbers.")
    spectra = power_spectra(speech.samples)
    power = spectra.mean(axis=1)
    return np.asarray(spectra[power > _GATED * power.mean()] + _FLOOR * power.mean())


def measure(spectra: Frames, level: Decibels) -> Floats:
    """One measure in decibels for each of `DEGRADATIONS`, which recordings can average."""
    voice = log_energy(spectra, _VOICE_BAND)
    treble = log_energy(spectra, _TREBLE_BAND)
    quiet, loud = np.quantile(voice, [0.1, 0.9])
    # Reverberation limits how fast the level can fall.
    later = np.pad(voice, (0, _DECAY_FRAMES), "edge")[_DECAY_FRAMES:]
    fastest_decay = np.quantile(voice - later, 0.95)
    brightness = np.log(np.exp(treble).sum() / np.exp(voice).sum())
    measures = [*[loud - quiet] * 3, fastest_decay, brightness]
    return np.array([*(_DECIBELS * np.array(measures)), level], np.float32)


def degradations(measures: Floats) -> NDArray[np.float64]:
    """Grade each degradation from 0 to 1."""
    return np.asarray(np.clip((_NEGLIGIBLE - measures) / (_NEGLIGIBLE - _SEVERE), 0, 1))
