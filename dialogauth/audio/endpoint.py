"""Endpointing: finding where an answer starts and stops in a live stream."""

import numpy as np
import soxr

from dialogauth.audio.foreground import Decibels, Foreground, find_foreground
from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.audio.vad import WINDOW, VoiceActivityDetector
from dialogauth.audio.voicing import is_voiced
from dialogauth.domain.evidence import Seconds

STEP: Seconds = WINDOW / RATE
_LEAD_IN: Seconds = 1.0
"""Pre-roll, kept because the VAD fires late on soft onsets."""
_WORKING_PEAK, _MOST_GAIN = 0.5, 30
_METER_RANGE = 60
_LIVELIER = 2
"""Another channel takes over only with this much more energy, since a change makes a click."""


class Endpointer:
    """One recording in progress, fed block by block at the device's own rate."""

    def __init__(self, rate: float, channels: int) -> None:
        self._rate, self._channels = rate, channels
        self._resampler = soxr.ResampleStream(rate, RATE, 1, quality="LQ")
        self._detector = VoiceActivityDetector()
        self._blocks: list[Samples] = []
        self._energy = np.zeros(channels)
        self._channel = self._frames = 0
        self._unread = np.zeros(0, np.float32)
        self._levels: list[Decibels] = []
        self._speech: list[float] = []
        self._voiced: list[bool] = []
        self._dismissed = 0
        self._foreground: Foreground | None = None
        self.full_scale = 1.0
        """May rise on the way, where only the samples tell how wide they are."""
        self.peak = 0.0
        self.level = 0.0
        """The level of the last block, from 0 to 1."""

    @property
    def seconds(self) -> Seconds:
        return self._frames / self._rate

    @property
    def start(self) -> Seconds | None:
        """When the nearest talker began, once someone has."""
        return (self._dismissed + self._foreground.first) * STEP if self._foreground else None

    @property
    def end(self) -> Seconds:
        """When that talker was last heard."""
        return (self._dismissed + self._foreground.stop) * STEP if self._foreground else 0

    @property
    def silence(self) -> Seconds:
        """The time since then, or since the start if nobody spoke."""
        return len(self._levels) * STEP - self.end

    @property
    def pause(self) -> Seconds:
        """The time since that talker was last loud: longer than `silence`, but steadier."""
        stop = self._dismissed + self._foreground.loud_stop if self._foreground else 0
        return (len(self._levels) - stop) * STEP

    @property
    def syllables(self) -> int:
        return self._foreground.syllables if self._foreground else 0

    @property
    def speech_level(self) -> Decibels:
        """Of that talker's loudest vowel, relative to full scale."""
        level = self._foreground.level if self._foreground else -np.inf
        return level - 2 * _decibels(self.full_scale)

    @property
    def certain(self) -> bool:
        """Whether it is speech beyond doubt."""
        return self._foreground is not None and self._foreground.certain

    @property
    def rising(self) -> bool:
        """Whether that talker may just have begun again."""
        return self._foreground is not None and self._foreground.rising

    def feed(self, frames: bytes) -> None:
        """Take interleaved float32."""
        block = np.nan_to_num(np.frombuffer(frames, np.float32), posinf=1, neginf=-1)
        mono = self._liveliest(block.reshape(-1, self._channels))
        self._blocks.append(mono)
        self._frames += len(mono)
        sound = mono - mono.mean()
        self.level = min(max(0.0, 1 + _level(sound) / _METER_RANGE), 1.0)
        self.peak = max(self.peak, float(np.abs(sound).max()))
        self._analyse(self._resampler.resample_chunk(sound))

    def dismiss(self) -> None:
        """Forget the speech so far, which turned out to be no answer."""
        self._dismissed, self._foreground = len(self._levels), None

    def utterance(self) -> Utterance:
        """The nearest talker's speech, with its pauses, and without anyone else's talk."""
        kept = np.ones(len(self._levels) + 1, bool)
        earliest = self._foreground.earliest if self._foreground else 0
        kept[: self._dismissed + max(0, earliest - round(_LEAD_IN / STEP))] = False
        if self._foreground:
            kept[self._dismissed : -1] &= ~self._foreground.foreign
            # The last few samples have no window yet.
            kept[-1] = kept[-2]
        edges = np.round(np.arange(len(kept)) * STEP * self._rate).astype(int)
        sizes = np.diff(edges.clip(max=self._frames), append=self._frames)
        sound = np.concatenate([np.zeros(0, np.float32), *self._blocks])[np.repeat(kept, sizes)]
        return Utterance.from_samples(sound / self.full_scale, self._rate)

    def _liveliest(self, block: Samples) -> Samples:
        self._energy += block.var(axis=0, dtype=np.float64)
        if self._energy.max() > _LIVELIER * self._energy[self._channel]:
            self._channel = int(self._energy.argmax())
        return block[:, self._channel].copy()

    def _analyse(self, sound: Samples) -> None:
        sound = np.concatenate([self._unread, sound])
        whole = len(sound) - len(sound) % WINDOW
        self._unread = sound[whole:]
        # The VAD misses faint speech, so it is given an amplified copy.
        gain = _WORKING_PEAK / max(self.peak, self.full_scale * _WORKING_PEAK / _MOST_GAIN)
        for window in sound[:whole].reshape(-1, WINDOW):
            self._levels.append(_level(window))
            self._speech.append(float(self._detector.feed(window * gain)[0]))
            self._voiced.append(is_voiced(window * gain))
        if whole:
            since = slice(self._dismissed, None)
            tracks = self._levels[since], self._speech[since], self._voiced[since]
            self._foreground = find_foreground(*map(np.array, tracks))


def _level(sound: Samples) -> Decibels:
    return _decibels(float(sound.var(dtype=np.float64)) + 1e-12)


def _decibels(power: float) -> Decibels:
    return 10 * float(np.log10(power))
