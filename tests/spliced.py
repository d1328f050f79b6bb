"""Answers that no corpus holds, joined from real clips."""

from functools import cache

import numpy as np

from dialogauth.answers.parsing.phonetics import jyutping
from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE, Utterance

_PAUSE = "，"


def cantonese(text, syllables):
    """Speak Chinese text with the recordings in the folder `syllables`. A comma is a pause."""
    pieces = [
        np.zeros(RATE // 4, np.float32)
        if character == _PAUSE
        else _trimmed(syllables / f"{sound}.opus")
        for character, sound in zip(text, jyutping(text), strict=True)
    ]
    return _joined(pieces, gap=0.05)


def in_a_row(paths, gap):
    """Join recordings at one level, with `gap` seconds between them."""
    pieces = [_trimmed(path) for path in paths]
    return _joined([piece / np.abs(piece).max() / 2 for piece in pieces], gap)


@cache
def _trimmed(path):
    samples = read_audio(path).samples
    loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def _joined(pieces, gap):
    spaced = [np.pad(piece, (0, int(gap * RATE))) for piece in pieces]
    return Utterance(np.pad(np.concatenate(spaced), RATE // 4))
