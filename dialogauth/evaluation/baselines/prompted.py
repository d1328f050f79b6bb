"""The part of a manifest that a text-prompted verifier can use."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from dialogauth.evaluation.manifest import Clip, Role

_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {
    spelling: str(digit)
    for spellings in ("0123456789", _NAMES, "零一二三四五六七八九")
    for digit, spelling in enumerate(spellings)
} | {"oh": "oh"}
_MOST_WORDS = 30
_WORD = re.compile(r"[a-z']+|\w")


def words(clip: Clip) -> tuple[str, ...]:
    """The word labels of a clip's text: 7 and "seven" share one, and Cantonese 7 has its own."""
    return tuple(f"{clip.language or 'en'} {_DIGITS.get(word, word)}" for word in _written(clip))


def digit_strings(clips: Sequence[Clip]) -> list[Clip]:
    """Keep the tests that say only digits which their set enrolled, and those enrolments."""
    clips = [clip for clip in clips if 0 < len(_written(clip)) <= _MOST_WORDS]
    vocabulary: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        if clip.role is not Role.TEST:
            vocabulary[clip.set].update(words(clip))
    tests = {
        clip
        for clip in clips
        if clip.role is Role.TEST
        and len(words(clip)) > 1
        and _DIGITS.keys() >= set(_written(clip))
        and vocabulary[clip.set] >= set(words(clip))
    }
    sets = {clip.set for clip in tests}
    return [
        clip for clip in clips if clip in tests or (clip.role is not Role.TEST and clip.set in sets)
    ]


def _written(clip: Clip) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", clip.text).casefold())
