"""Cues to the condition of two recordings: how degraded each is, and how alike their channels."""

import numpy as np

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Hindrance
from dialogauth.voice.calibration import NARROW, SHARED, Column, Columns
from dialogauth.voice.features import Frames, log_energy, mel_bank, power_spectra
from dialogauth.voice.gmm import Floats
from dialogauth.voice.supervector import unit
from dialogauth.voice.transients import neighbours, steadiness
from dialogauth.voice.views import VIEWS
from dialogauth.voice.voiceprint import Vectors

_DEGRADATIONS = (
    "noise",
    "echo",
    NARROW,
    "transients",
    "bass noise",
    "middle noise",
    "treble noise",
)
_TEXTURES = (SHARED, "loud texture", "transient texture", "onset texture", "pause texture")

_DECIBELS = 10 / np.log(10)
_VOICE_BAND = (100, 3600)
_TREBLE_BAND = (4500, 7000)
_CLEAN = 35
"""Decibels between loud and quiet frames. More than this tells of a noise gate, not of the room."""
_DULL, _NO_TREBLE = -20, -35
_NOISY = 24
"""Decibels between loud and quiet frames, below which owners are rejected noticeably more."""
_OTHER_ROOM = 7
"""Decibels of difference in how fast the level can fall."""
_DECAY_FRAMES = 5
_ENVELOPE_FILTERS = 11
_EDGE_FILTERS = 6
_GATED = 1e-6
_FLOOR = 1e-8


def audible_spectra(speech: Speech) -> Frames:
    """Leave out the digital silence that noise gates and editors put between words."""
    if not np.isfinite(speech.samples).all():
        raise BadInput("The recording holds samples that are not finite numbers.")
    spectra = power_spectra(speech.samples)
    power = spectra.mean(axis=1)
    return np.asarray(spectra[power > _GATED * power.mean()] + _FLOOR * power.mean())


def measure(spectra: Frames) -> Vectors:
    """Vectors that recordings can average."""
    bank = mel_bank(VIEWS["wide"].filters, VIEWS["wide"].band)
    log_mel = np.log(spectra @ (bank / bank.sum(axis=0)))
    transient = 1 - steadiness(log_mel)
    voice, treble = (_DECIBELS * log_energy(spectra, band) for band in (_VOICE_BAND, _TREBLE_BAND))
    # Reverberation limits how fast the level can fall.
    decay = np.quantile(voice - np.pad(voice, (0, _DECAY_FRAMES), "edge")[_DECAY_FRAMES:], 0.95)
    brightness = 10 * np.log10(np.sum(10 ** (treble / 10)) / np.sum(10 ** (voice / 10)))
    bands = (band.mean(axis=1) for band in np.array_split(log_mel, 3, axis=1))
    degradations = [
        max(_CLEAN - _span(voice), 0),
        -decay,
        np.interp(brightness, [_NO_TREBLE, _DULL], [1, 0]),
        transient.mean(),
        *(-_span(band) for band in bands),
    ]
    return {
        "degradations": np.array(degradations, np.float32),
        "textures": _textures(log_mel, transient),
    }


def cues(enrolled: Vectors, answered: Vectors) -> Columns:
    """`enrolled` has one row to each voiceprint."""
    found: dict[str, Column] = {}
    sides = enrolled["degradations"], answered["degradations"]
    for name, both, either in zip(
        _DEGRADATIONS, np.minimum(*sides).T, np.maximum(*sides).T, strict=True
    ):
        found |= {f"{name} in both": both, name: either}
    sides = enrolled["textures"], answered["textures"]
    for name, alike, product in zip(
        _TEXTURES, np.vecdot(*map(unit, sides)).T, np.vecdot(*sides).T, strict=True
    ):
        found |= {name: alike, f"{name} strength": np.sqrt(np.maximum(product, 0))}
    return found


def hindrance(enrolled: Vectors, answered: Vectors) -> Hindrance | None:
    then, now = (
        dict(zip(_DEGRADATIONS, side["degradations"], strict=True)) for side in (enrolled, answered)
    )
    if abs(now[NARROW] - then[NARROW]) > 0.5:
        return Hindrance.NEW_MICROPHONE
    if now["noise"] > _CLEAN - _NOISY:
        return Hindrance.NOISE
    return Hindrance.NEW_MICROPHONE if abs(now["echo"] - then["echo"]) > _OTHER_ROOM else None


def _span(levels: Frames) -> float:
    quiet, loud = np.quantile(levels, [0.1, 0.9])
    return float(loud - quiet)


def _textures(log_mel: Frames, transient: Frames) -> Floats:
    """The spectrum's fine structure in several kinds of frame, in the order of `_TEXTURES`.

    Harmonics move and average out. What stays is the ripple of one room, microphone and noise.
    """
    ripple = log_mel - neighbours(log_mel.T, _ENVELOPE_FILTERS).mean(axis=0).T
    # At the edges, the roll-off of every codec and resampler would look like one channel.
    ripple, transient = (each[:, _EDGE_FILTERS:-_EDGE_FILTERS] for each in (ripple, transient))
    level = log_mel.mean(axis=1)
    quiet = ripple[level <= np.quantile(level, 0.15)].mean(axis=0)
    loud = ripple[level >= np.quantile(level, 0.6)].mean(axis=0)
    usual = ripple.mean(axis=0)
    onsets = np.maximum(np.diff(level, prepend=level[0]), 0)[:, None]
    weighted = (
        np.sum(weights**2 * (ripple - usual), axis=0) / (np.sum(weights**2, axis=0) + 1)
        for weights in (transient, onsets)
    )
    return np.array([quiet, loud, *weighted, quiet - usual], np.float32)
