"""Counting syllables in audio and in text, to detect words that a transcript left out."""

import re
from itertools import pairwise

import numpy as np

from dialogauth.answers.parsing.cues import FILLERS, common_cues
from dialogauth.answers.parsing.pieces import cut, words_of
from dialogauth.answers.parsing.words import split_words
from dialogauth.audio.utterance import RATE, Samples

UNIT = re.compile(r"[A-Za-z']+|\w")
"""An English word, a figure or a character."""

_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(r"(?<=[aeiouy][^aeiouy])e(?=s?$)")
_IN_TENS = re.compile(r"\b(?:[1-9]\d){1,2}(?!\d)")
"""Figures that are said in pairs, each with a "-ty" or a "-teen"."""
_NEARLY_ALL = 0.8
_FRAME = RATE // 50
_VOWEL_BAND = slice(3, 25)
"""150 to 1,200 Hz, where hisses and clicks are weak."""
_LOUD, _DIP = 20, 10
"""In decibels: how far a syllable may be under the loudest, and how deep a gap must be."""
_SHORTEST = 4
"""In frames."""
_MOST_PIECES = 5


def in_text(text: str) -> int:
    """Estimate the number of syllables from the spelling."""
    return sum(map(_in_unit, UNIT.findall(text))) + len("".join(_IN_TENS.findall(text))) // 2


def says_less(text: str, other: str) -> bool:
    """Whether it lacks words of the other, and is not only spelled or spaced in another way."""
    other = _without_fillers(other)
    fewer_words = len(UNIT.findall(text)) < len(UNIT.findall(other))
    return fewer_words and in_text(text) < _NEARLY_ALL * in_text(other)


def in_sound(samples: Samples) -> list[range]:
    """The frames of each loud vowel. Syllables that run together count as one."""
    level = _levels(samples)
    bursts: list[range] = []
    for peak in np.argsort(-level)[: np.sum(level > level.max() - _LOUD)]:
        if not any(peak in burst for burst in bursts):
            quiet = np.flatnonzero(level < level[peak] - _DIP)
            after = int(np.searchsorted(quiet, peak))
            edges = [-1, *quiet, len(level)][after : after + 2]
            bursts.append(range(edges[0] + 1, edges[1]))
    # A burst that contains an earlier one is the same syllable.
    own = [
        burst
        for place, burst in enumerate(bursts)
        if len(burst) >= _SHORTEST and not any(louder.start in burst for louder in bursts[:place])
    ]
    return sorted(own, key=lambda burst: burst.start)


def split_at_pauses(samples: Samples) -> list[Samples]:
    """Cut in the middle of the longest gaps between syllables."""
    gaps = [range(one.stop, other.start) for one, other in pairwise(in_sound(samples))]
    longest = sorted(gaps, key=len, reverse=True)[: _MOST_PIECES - 1]
    return np.split(samples, sorted((gap.start + gap.stop) * _FRAME // 2 for gap in longest))


def halve(samples: Samples) -> list[Samples]:
    """Cut at the quietest quarter of a second near the middle."""
    level = np.convolve(_levels(samples), np.ones(RATE // _FRAME // 4), "same")
    start, end = len(level) * 2 // 5, len(level) * 3 // 5
    return np.split(samples, [(start + int(level[start:end].argmin())) * _FRAME])


def _levels(samples: Samples) -> Samples:
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    power = np.sum(np.abs(np.fft.rfft(frames * np.hanning(_FRAME))[:, _VOWEL_BAND]) ** 2, axis=1)
    return np.asarray(10 * np.log10(np.convolve(power, [1, 2, 1], "same") + 1e-10), np.float32)


def _in_unit(unit: str) -> int:
    if unit in "07":
        return 2
    return max(len(_VOWELS.findall(_SILENT_E.sub("", unit.lower()))), 1)


def _without_fillers(text: str) -> str:
    pieces = cut(split_words(text), common_cues(counting=True))
    return " ".join(word.written for word in words_of(p for p in pieces if p.cue not in FILLERS))
