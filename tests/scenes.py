"""Streams in which an answer meets other talk and noise."""

import numpy as np

from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE
from tests.support import SHARED, dev_clips
from tests.virtual_microphone import silence

SPEAKING = -26
"""The RMS level of an answer, in dBFS."""
_SOURCE = 5 * RATE


def at_level(sound, decibels=SPEAKING):
    return (sound / sound.std() * 10 ** (decibels / 20)).astype(np.float32)


def padded(sound, before=2, after=4):
    return np.concatenate([silence(before), sound, silence(after)])


def talk(seconds, below, seed=0):
    """One person's sentences, one after another, this many decibels below an answer."""
    random, clips = np.random.default_rng(seed), dev_clips(set="sessions")
    speaker = random.choice(sorted({clip["speaker"] for clip in clips}))
    sentences = [clip["path"] for clip in clips if clip["speaker"] == speaker]
    sound = silence(0)
    while len(sound) < seconds * RATE:
        sound = np.concatenate([sound, read_audio(random.choice(sentences)).samples])
    return at_level(sound[: round(seconds * RATE)], SPEAKING - below)


def with_talk(sound, below, seed=0):
    return sound + talk(len(sound) / RATE, below, seed)


def everyday_noises():
    """Each file joins sources of 5 s. Gives the file's name, a source's number and its sound."""
    for file in sorted((SHARED / "noise" / "everyday").glob("*.opus")):
        sound = read_audio(file).samples
        for number in range(round(len(sound) / _SOURCE)):
            yield file.stem, number, sound[number * _SOURCE :][:_SOURCE]


def feed(listener, sound, size=RATE // 50, rate=RATE):
    """Give the seconds fed until it took an answer, or None if it took none."""
    for at in range(0, len(sound), size):
        if listener.feed(sound[at : at + size], rate):
            return min(at + size, len(sound)) / rate
    return None
