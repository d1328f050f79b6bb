"""Finding where an answer starts and stops in a live stream."""

import numpy as np
import soxr

from dialogauth.audio.detector import WINDOW, SpeechDetector
from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.domain.evidence import Seconds

_STEP: Seconds = WINDOW / RATE
_STARTS, _CONTINUES = 0.5, 0.3
_FEWEST_WINDOWS = 3
"""Fewer than this in a row is a click or a cough."""
_LEAD_IN: Seconds = 0.5
"""Kept from before the detector fires, which is late for soft first sounds."""
_WORKING_PEAK, _MOST_GAIN = 0.5, 30
_METER_RANGE = 60


class Take:
    """One recording in progress, fed block by block at the device's own rate."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate, self._channels = rate, channels
        self._resampler = soxr.ResampleStream(rate, RATE, 1, quality="LQ")
        self._detector = SpeechDetector()
        self._blocks: list[Samples] = []
        self._energy = np.zeros(channels)
        self._frames = self._windows = self._run = 0
        self._speaking = False
        self.peak = 0.0
        self.level = 0.0
        """Of the last block, from 0 to 1."""
        self.start: Seconds | None = None
        """When speech began, once it has."""
        self.end: Seconds = 0.0
        """When speech was last heard."""

    @property
    def seconds(self) -> Seconds:
        return self._frames / self._rate

    @property
    def silence(self) -> Seconds:
        """How long ago the last speech was, or else the beginning."""
        return self._windows * _STEP - self.end

    def feed(self, frames: bytes) -> None:
        block = np.frombuffer(frames, np.float32).reshape(-1, self._channels)
        block = np.nan_to_num(block).clip(-1, 1)
        self._blocks.append(block)
        self._frames += len(block)
        power = block.var(axis=0)
        self._energy += power
        self.level = max(0.0, 1 + 10 * float(np.log10(power.max() + 1e-12)) / _METER_RANGE)
        mono = block[:, self._energy.argmax()]
        self.peak = max(self.peak, float(np.abs(mono - mono.mean()).max()))
        # The detector overlooks faint speech, so it listens to a louder copy.
        gain = _WORKING_PEAK / max(self.peak, _WORKING_PEAK / _MOST_GAIN)
        for probability in self._detector.feed(self._resampler.resample_chunk(mono * gain)):
            self._follow(probability)

    def utterance(self) -> Utterance:
        first = max(0, round(((self.start or 0) - _LEAD_IN) * self._rate))
        return Utterance.from_samples(np.concatenate(self._blocks)[first:], self._rate)

    def _follow(self, probability: float) -> None:
        self._windows += 1
        self._run = self._run + 1 if probability > _STARTS else 0
        now = self._windows * _STEP
        if self.start is None:
            if self._run < _FEWEST_WINDOWS:
                return
            self.start = now - self._run * _STEP
        self._speaking = probability > (_CONTINUES if self._speaking else _STARTS)
        if self._speaking:
            self.end = now
