"""Whether a recording can be used, and which part of it is speech."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.enhancement import equalise
from dialogauth.audio.foreground import widen
from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.audio.vad import WINDOW, VoiceActivityDetector
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Seconds

Decibels = float

_SILENT_PEAK = 1e-4
_WORKING_PEAK = 0.5
_MOST_CLIPPED = 0.08
_SURELY_SPEECH = 0.5
_MAYBE_SPEECH = 0.2
_EQUALISED_SPEECH, _TRACE_OF_SPEECH = 0.4, 0.1
"""A window is also speech if it passes the first once equalised, and the second as recorded."""
_FEWEST_WINDOWS = 3
_MARGIN = 6
"""Windows kept on each side of speech: the VAD fires late on soft onsets."""


@dataclass(frozen=True, eq=False)
class Speech:
    """A recording with its long silences cut out, at a standard level."""

    samples: Samples = field(repr=False)
    level: Decibels
    """The level of the loud parts as recorded, relative to full scale."""
    snr: Decibels
    """The SNR, estimated as the loud parts over the quiet parts."""
    with_faint_parts: Samples | None = field(default=None, repr=False)
    """The samples and any more speech that the VAD finds once they are equalised, for the ASR."""

    clearance: Decibels = np.inf
    """The loud parts over the mean of any pauses. Unlike `snr`, it sees ticks and typing."""

    @property
    def seconds(self) -> Seconds:
        return len(self.samples) / RATE


@dataclass(frozen=True)
class Unusable:
    reason: Doubt


def assess(utterance: Utterance) -> Speech | Unusable:
    if utterance.dropout:
        return Unusable(Doubt.DROPOUT)
    peak = float(np.abs(utterance.samples).max(initial=0))
    if not _SILENT_PEAK < peak < np.inf:
        return Unusable(Doubt.NO_SPEECH)
    gain = _WORKING_PEAK / peak
    sound = np.pad(utterance.samples * gain, (0, -len(utterance.samples) % WINDOW))
    probabilities = VoiceActivityDetector().feed(sound)
    faint = _faint_speech(sound, probabilities)
    if np.sum(probabilities > _SURELY_SPEECH) >= _FEWEST_WINDOWS:
        kept = _with_margins(probabilities > _MAYBE_SPEECH)
    elif faint.sum() >= _FEWEST_WINDOWS:
        kept = _with_margins(faint | (probabilities > _MAYBE_SPEECH))
    else:
        # Heavy clipping hides speech from the VAD.
        return Unusable(Doubt.CLIPPED if utterance.clipped > _MOST_CLIPPED else Doubt.NO_SPEECH)
    windows = sound.reshape(-1, WINDOW)
    if utterance.clipped / kept.mean() > _MOST_CLIPPED:
        return Unusable(Doubt.CLIPPED)
    power = 10 * np.log10(np.mean(windows**2, axis=1) + 1e-10)
    loud, quiet = np.percentile(power[kept], 90), np.percentile(power, 5)
    any_speech = kept | _with_margins(faint)
    pauses = windows[~any_speech]
    noise = 10 * np.log10(np.mean(pauses**2) + 1e-10) if len(pauses) > _MARGIN else -np.inf
    return Speech(
        windows[kept].ravel(),
        level=float(loud - 20 * np.log10(gain)),
        snr=float(loud - quiet),
        with_faint_parts=windows[any_speech].ravel(),
        clearance=float(loud - noise),
    )


def require_speech(utterance: Utterance, source: Path) -> Speech:
    """Assess a recording that cannot be asked for again."""
    match assess(utterance):
        case Speech() as speech:
            return speech
        case Unusable(Doubt.CLIPPED):
            raise BadInput(f"{source} is clipped. Lower the input level and record it again.")
        case _:
            raise BadInput(
                f"{source} has no speech ({utterance.seconds:.1f} s of silence or noise). "
                "Record it again, or check the input with `dialogauth doctor`."
            )


def _faint_speech(sound: Samples, probabilities: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The VAD misses short words through a thin-sounding microphone, so it has a second look."""
    equalised = equalise(sound)
    gain = _WORKING_PEAK / max(float(np.abs(equalised).max()), _SILENT_PEAK)
    again = VoiceActivityDetector().feed(equalised * gain)
    return (again > _EQUALISED_SPEECH) & (probabilities > _TRACE_OF_SPEECH)


def _with_margins(speaking: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return widen(speaking, _MARGIN, _MARGIN)
