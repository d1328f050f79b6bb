"""Finding the nearest talker's speech, among noise and the talk of people further off.

Everything is counted in the VAD's windows of 32 ms. Levels are relative to the loudest vowel, so
the microphone's gain does not matter, and a nearer voice demotes all that came before it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Decibels = float
Mask = NDArray[np.bool_]
Track = NDArray[np.float64]

_SURELY_SPEECH = 0.5
_PLAINLY_SPEECH = 0.8
"""The VAD must reach this once in a run of speech. Barks seldom take it there."""
_CERTAINLY_SPEECH, _FEWEST_CERTAIN = 0.97, 5
"""Sneezes and cries seldom hold it this high for this long, but nor do some short words."""
_SPEECH_UNVOICED = 0.9
"""Above this it is believed even where no pitch is found."""
_VAD_LAG = 3
_VOWEL = 3
"""A shorter voiced sound is a click."""
_SYLLABLE = 7
"""About the longest that one vowel lasts."""
_NEAR: Decibels = 13
"""A talker's stressed vowels are within this of their loudest one."""
_NEAREST: Decibels = 9
"""Loud talk, or doubt that it is speech, narrows that range to this."""
_SOFTEST: Decibels = 28
_OVER_TALK: Decibels = 5
_OVER_NOISE: Decibels = 6
_APART = 18
"""Softer vowels this far from any stressed one are somebody else's."""
_FEWEST_OF_TALK = 10
_REACH, _REACH_IN_TALK = 20, 14
"""How far from a stressed vowel softer speech is still taken for the same talker's."""
_LONGEST_PAUSE = 47
"""Between the groups of one number."""
_TAIL = 3
"""A word goes on for at least this long after its vowel, even where that is masked."""
_CODA = 10
"""How long after its vowel a word may have a loud consonant."""
_MARGIN = 6
"""Kept on each side of speech, for the consonants that noise or talk hides."""


@dataclass(frozen=True, eq=False)
class Foreground:
    earliest: int
    """The first window that may be part of it."""
    first: int
    """The first that surely is."""
    stop: int
    """The window after the last one of speech."""
    loud_stop: int
    """The same for its loud part, which noise and talk neither mask nor prolong."""
    syllables: int
    """Roughly how many stressed ones it has."""
    level: Decibels
    """Of the loudest vowel."""
    certain: bool
    """Whether it is speech beyond doubt, and no cry or sneeze."""
    rising: bool
    """Whether a sound has just begun that is loud enough, but too new to tell from a click."""
    foreign: Mask
    """The windows that hold other people's talk and none of this speech."""


def find_foreground(levels: Track, speech: Track, voiced: Mask) -> Foreground | None:
    """Take each window's level, its probability of speech, and whether it is voiced."""
    speaking, certain = speech > _SURELY_SPEECH, speech > _CERTAINLY_SPEECH
    plain = widen(_runs_with(speaking, speech > _PLAINLY_SPEECH), _VAD_LAG, 0)
    # The pitch of a short or creaky word may show in one window only, or in none.
    vowels = _sustained(
        levels, (plain & widen(voiced, 1, 1)) | widen(speech > _SPEECH_UNVOICED, 1, 0)
    )
    loudest = float(vowels.max(initial=-np.inf))
    if loudest == -np.inf:
        return None
    noise = float(np.percentile(levels, 10)) + _OVER_NOISE
    clatter = float(np.percentile(np.where(speaking, noise, levels), 90)) + _OVER_NOISE
    talk = _level_of_talk(vowels, loudest)
    near = min(max(loudest - _NEAR, talk), loudest - _NEAREST)
    soft = min(max(loudest - _SOFTEST, talk, noise), near)
    # What may be a sneeze or a cry has to be louder to count, or to lie among other words.
    words = widen(_runs_with(speaking, certain, _FEWEST_CERTAIN), _VAD_LAG, 0)
    anchors = vowels >= np.where(words, near, loudest - _NEAREST)
    stressed = (vowels >= near) & _runs_with(widen(vowels >= near, 0, _REACH), anchors)
    # The VAD can miss a whole word, so a vowel that stands out from the noise counts nearby.
    missed = _sustained(levels, voiced) >= max(near, clatter)
    softer = missed | (speaking & (_sustained(levels) >= soft))
    in_talk = talk > -np.inf
    reach = _REACH_IN_TALK if in_talk else _REACH
    coda = widen(stressed, 0, _CODA) & (_sustained(levels) >= max(loudest - _NEAR, clatter))
    own = stressed | coda | (softer & widen(stressed, reach, reach))
    if not in_talk:
        own |= missed & widen(stressed, 0, _LONGEST_PAUSE)
    others = widen(speaking, _VAD_LAG, _VAD_LAG) | (in_talk & (levels > noise))
    loud_stop = _last(stressed | coda) + 1
    return Foreground(
        earliest=int(own.argmax()),
        first=int(_runs_with(own, anchors).argmax()),
        stop=max(_last(own) + 1, loud_stop + _TAIL),
        loud_stop=loud_stop,
        syllables=_count_syllables(stressed, np.isfinite(_sustained(levels, voiced))),
        level=loudest,
        certain=bool(np.sum(certain & own) >= _FEWEST_CERTAIN),
        rising=bool(levels[-1] >= loudest - _NEAR > levels[-_VOWEL - _VAD_LAG :].min()),
        foreign=others & ~widen(own, _MARGIN, _MARGIN),
    )


def _level_of_talk(vowels: Track, loudest: Decibels) -> Decibels:
    """A level that other people's vowels stay under; minus infinity if nobody else talks."""
    apart = ~widen(vowels >= loudest - _NEAR, _APART, _APART)
    talk = vowels[apart & np.isfinite(vowels)]
    return float(np.percentile(talk, 90)) + _OVER_TALK if len(talk) >= _FEWEST_OF_TALK else -np.inf


def _count_syllables(stressed: Mask, pitched: Mask) -> int:
    """Fluent vowels run together, so their length is counted as well as their onsets."""
    # Widened, so that a consonant just after its vowel is not counted again.
    nuclei = _runs_with(widen(stressed, 0, _VOWEL), stressed & pitched)
    onsets = np.diff(nuclei.astype(int), prepend=0) > 0
    return max(int(onsets.sum()), int(stressed.sum()) // _SYLLABLE)


def _last(mask: Mask) -> int:
    return int(np.flatnonzero(mask)[-1])


def widen(mask: Mask, before: int, after: int) -> Mask:
    return np.convolve(mask, np.ones(before + 1 + after))[before : before + len(mask)] > 0


def _runs_with(mask: Mask, marked: Mask, fewest: int = 1) -> Mask:
    """The runs of `mask` that hold enough marked windows."""
    runs = np.cumsum(~mask)
    return mask & (np.bincount(runs, marked)[runs] >= fewest)


def _sustained(levels: Track, where: Mask | bool = True) -> Track:
    """Morphological opening: flatten every peak that is briefer than a vowel."""
    edge = [-np.inf] * (_VOWEL - 1)
    padded = np.concatenate([edge, np.where(where, levels, -np.inf), edge])
    held = np.minimum.reduce([padded[at : len(padded) - _VOWEL + 1 + at] for at in range(_VOWEL)])
    return np.asarray(np.maximum.reduce([held[at : at + len(levels)] for at in range(_VOWEL)]))
