"""Homophone tests: Jyutping with tones for Chinese, and phonetic respelling for English."""

import re
from functools import lru_cache

from rapidfuzz.distance import Hamming

from dialogauth.answers.parsing.cues import language_data
from dialogauth.answers.parsing.words import Word, Words, squash

_CONSONANT = "[bdfgjklmnprstvz]"


def _lengthen(found: re.Match[str]) -> str:
    return found[1] + found[2].upper()


# Soundex and Metaphone drop vowels, so that Bella would pass for Billy. These rules keep them.
# A capital is a long vowel or a digraph.
_RESPELLINGS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("^saint", "st"),
        ("^mount(?!ain)", "mt"),
        ("^kn", "n"),
        ("^wr", "r"),
        ("wh", "w"),
        ("ph", "f"),
        ("cuit", "kit"),
        ("(?<=[aeiou]m)[bn]$", ""),
        ("ch(?=[rl])", "k"),
        ("t?ch", "C"),
        ("sh", "S"),
        ("th", "T"),
        ("ck|cc(?![eiy])", "kk"),
        ("c(?=[eiy])", "s"),
        ("qu", "kw"),
        ("[cq]", "k"),
        ("x", "ks"),
        ("dg(?=e)", "jj"),
        (f"oe({_CONSONANT})e$", r"E\1i"),
        ("eigh|a[iy]|(?<=^gr)ey", "A"),
        ("oy", "Y"),
        ("(?<=n)g(?=e)", "j"),
        (f"igh|ye$|(?<=^[^aeiou])[iy](?={_CONSONANT}ey$)", "I"),
        ("^([^aeiouA-Z]+)(?:ie|y)$", r"\1I"),
        ("(?:ee|ie|ey|y)(?=s?$)|(?<=^[^aeiou])ea$", "i"),
        ("ee|ea(?!$)", "E"),
        ("eo$", "io"),
        ("oah?$", "Oa"),
        ("oa|o[ewh]?$", "O"),
        ("oo|ew|ue$", "U"),
        ("(?<=[^aeiou])y(?![aeiou])", "i"),
        (f"(^|[^aeiou])([aeiou])(?={_CONSONANT}es?$)", _lengthen),
        (f"(?<=[AEIOU]{_CONSONANT})e(?=s?$)", ""),
        # One consonant leaves the vowel long, so Tiger is not Tigger, nor Katie Catty.
        (f"^([^aeiouAEIOU]+)([aou](?={_CONSONANT}i$)|[aiou](?={_CONSONANT}er$))", _lengthen),
        ("(?<=[aeiou][lnrs][lmnst])e$", ""),
        ("(?<=...)(?:ou|[aeou])r$", "er"),
        ("(?<=..[^aeiou])(?:le|el|al)$", "l"),
        ("(?<=[aeiou])h$", ""),
        ("z$", "s"),
        (r"(.)\1+", r"\1"),
    )
]
_TWIN = re.compile(r"(aa?|[ei])(?=ng|k)|\d")
_UNSTRESSED = re.compile("[aeiou]")
_LONG_WORD = 7


def alike(one: Words, other: Words) -> bool:
    """Whether two phrases are said the same way."""
    if squash(one) == squash(other):
        return True
    if not any(word.chinese for word in (*one, *other)) and key(squash(one)) == key(squash(other)):
        return True
    return len(one) == len(other) and all(map(_same_sound, one, other))


@lru_cache(maxsize=4096)
def key(spelling: str) -> str:
    """Respell an English word as it sounds."""
    spelling = language_data().homophones.get(spelling, spelling)
    for pattern, sound in _RESPELLINGS:
        spelling = pattern.sub(sound, spelling)
    return spelling


def syllables(word: Word) -> set[str]:
    """How a character is read, alone and in its sentence. Its rare readings are left out."""
    if not word.chinese:
        return set()
    text, place = word.context
    return {*_usual_pronunciations(word.written), jyutping(text)[place]} - {""}


def _same_sound(one: Word, other: Word) -> bool:
    if one.text == other.text:
        return True
    if one.chinese or other.chinese:
        return one.chinese and other.chinese and bool(syllables(one) & syllables(other))
    return _same_but_for_a_weak_vowel(key(one.text), key(other.text))


def _same_but_for_a_weak_vowel(one: str, other: str) -> bool:
    """Nobody hears which vowel is in the middle of a long word, as in Jasmin and Jasmen."""
    if len(one) != len(other) or len(one) < _LONG_WORD:
        return one == other
    return Hamming.distance(one, other) <= 1 and _blur(one) == _blur(other)


def _blur(sound: str) -> str:
    return sound[:3] + _UNSTRESSED.sub("ə", sound[3:-1]) + sound[-1]


@lru_cache(maxsize=4096)
def _usual_pronunciations(character: str) -> list[str]:
    """The first pronunciation, and its literary or colloquial variant: ming4 for meng2."""
    import ToJyutping

    pronunciations = ToJyutping.get_jyutping_candidates(character)[0][1]
    twins = [
        other
        for other in pronunciations[1:2]
        if other[:-1] != pronunciations[0][:-1]
        and _TWIN.sub("_", other) == _TWIN.sub("_", pronunciations[0])
    ]
    return [*pronunciations[:1], *twins]


@lru_cache(maxsize=4096)
def jyutping(text: str) -> list[str]:
    """A syllable with its tone for each character, or "". The first call takes a second."""
    import ToJyutping

    return [syllable or "" for _, syllable in ToJyutping.get_jyutping_list(text)]
