"""Endpointing: finding where an answer starts and stops in a live stream."""

import numpy as np
import soxr

from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.audio.vad import WINDOW, VoiceActivityDetector
from dialogauth.domain.evidence import Seconds

_STEP: Seconds = WINDOW / RATE
_SURELY_SPEECH = 0.5
_FEWEST_WINDOWS = 3
"""A shorter run of speech is a click or a cough."""
_LEAD_IN: Seconds = 1.0
"""Pre-roll, kept because the VAD fires late on soft onsets."""
_BRIDGE: Seconds = 0.8
"""Hangover: the VAD can miss whole words, so for this long any loud sound counts as speech."""
_OVER_NOISE, _UNDER_SPEECH = 10 ** (12 / 10), 10 ** (-28 / 10)
_WORKING_PEAK, _MOST_GAIN = 0.5, 30
_METER_RANGE = 60
_RECENT = 5
"""In blocks: about the VAD's lag."""


class Endpointer:
    """One recording in progress, fed block by block at the device's own rate."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate, self._channels = rate, channels
        self._resampler = soxr.ResampleStream(rate, RATE, 1, quality="LQ")
        self._detector = VoiceActivityDetector()
        self._blocks: list[Samples] = []
        self._energy = np.zeros(channels)
        self._frames = self._windows = self._run = 0
        self._powers: list[float] = []
        self._detected: Seconds = 0.0
        self._loudest_speech = 0.0
        self.peak = 0.0
        self.level = 0.0
        """The level of the last block, from 0 to 1."""
        self.start: Seconds | None = None
        """When speech began, once it has."""
        self.end: Seconds = 0.0
        """When speech was last heard."""

    @property
    def seconds(self) -> Seconds:
        return self._frames / self._rate

    @property
    def silence(self) -> Seconds:
        """The time since the last speech, or since the start if there was none."""
        return self.seconds - self.end

    def feed(self, frames: bytes) -> None:
        block = np.frombuffer(frames, np.float32).reshape(-1, self._channels)
        block = np.nan_to_num(block).clip(-1, 1)
        self._blocks.append(block)
        self._frames += len(block)
        power = block.var(axis=0)
        self._energy += power
        self._powers.append(float(power.max()))
        self.level = max(0.0, 1 + 10 * float(np.log10(power.max() + 1e-12)) / _METER_RANGE)
        mono = block[:, self._energy.argmax()]
        self.peak = max(self.peak, float(np.abs(mono - mono.mean()).max()))
        # The VAD misses faint speech, so it is given an amplified copy.
        gain = _WORKING_PEAK / max(self.peak, _WORKING_PEAK / _MOST_GAIN)
        for probability in self._detector.feed(self._resampler.resample_chunk(mono * gain)):
            self._follow(probability)
        if self.start is not None and self.seconds - self._detected < _BRIDGE and self._is_loud():
            self.end = self.seconds

    def utterance(self) -> Utterance:
        first = max(0, round(((self.start or 0) - _LEAD_IN) * self._rate))
        return Utterance.from_samples(np.concatenate(self._blocks)[first:], self._rate)

    def _follow(self, probability: float) -> None:
        self._windows += 1
        self._run = self._run + 1 if probability > _SURELY_SPEECH else 0
        now = self._windows * _STEP
        if self.start is None:
            if self._run < _FEWEST_WINDOWS:
                return
            self.start = now - self._run * _STEP
        if probability > _SURELY_SPEECH:
            self._detected, self.end = now, max(now, self.end)
            self._loudest_speech = max(self._loudest_speech, *self._powers[-_RECENT:])

    def _is_loud(self) -> bool:
        noise = float(np.percentile(self._powers, 20))
        return self._powers[-1] > max(noise * _OVER_NOISE, self._loudest_speech * _UNDER_SPEECH)
