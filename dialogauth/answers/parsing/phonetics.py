"""Homophone tests: Jyutping with tones for Chinese, and phonemes for English."""

import re
from functools import lru_cache
from itertools import islice, product

from dialogauth.answers.parsing.pronunciation import pronunciations
from dialogauth.answers.parsing.words import Word, Words, squash

_TWIN = re.compile(r"(aa?|[ei])(?=ng|k)|\d")
_MOST_PRONUNCIATIONS = 32
# Hong Kong's romanisation has no tones, and several spellings for most sounds. Each Jyutping
# initial or final stands before the other ways to write it.
_INITIALS = "b:p d:t g:k gw:kw z:ts|ch|j|tz c:ts|ch s:sh j:y"
_FINALS = """aa:a|ah aai:ai aau:au aam:am aan:an aang:ang aap:ap aat:at aak:ak au:ow am:um an:un
    at:ut ei:i|ee|ay i:ee|z|ze iu:ew ik:ick o:or|oh oi:oy ou:o u:oo un:oon uk:ook oeng:eung
    oek:euk eoi:ui eon:un eot:ut yu:u|ue yun:uen|un yut:uet|ut"""
_ROMANISED = [dict(re.findall(r"(\w+):(\S+)", table)) for table in (_INITIALS, _FINALS)]
_SYLLABLE = re.compile(r"(ng|[gk]w|[^aeiouy]|)(\D+)\d")


def alike(one: Words, other: Words) -> bool:
    """Whether two phrases are said the same way."""
    if squash(one) == squash(other):
        return True
    if not any(word.chinese for word in (*one, *other)):
        return not phonemes(one).isdisjoint(phonemes(other))
    return len(one) == len(other) and all(map(_same_sound, one, other))


def phonemes(phrase: Words) -> set[str]:
    """The ways to say English words, run together so that "Lark spur" is "Larkspur"."""
    ways = product(*(sorted(pronunciations(word.text)) for word in phrase))
    # A sound that ends one word and begins the next is said once.
    return {re.sub(r"(.)\1", r"\1", "".join(way)) for way in islice(ways, _MOST_PRONUNCIATIONS)}


def sounds(phrase: Words) -> str:
    """One way to say it, without tones, for measuring how far apart two phrases are."""
    return "".join(
        jyutping(word.context[0])[word.context[1]][:-1]
        if word.chinese
        else min(pronunciations(word.text))
        for word in phrase
    )


def romanises(one: Words, other: Words) -> bool:
    """Whether either spells the other's characters, as "Sai Yeung Choi" does 西洋菜."""
    chinese, letters = (one, squash(other)) if one[0].chinese else (other, squash(one))
    if not letters.isascii() or not all(word.chinese for word in chinese):
        return False
    return re.fullmatch("".join(map(_romanisations, chinese)), letters) is not None


def _romanisations(character: Word) -> str:
    """As a regular expression."""
    readings = []
    for parts in filter(None, map(_SYLLABLE.fullmatch, syllables(character))):
        pairs = zip(parts.groups(), _ROMANISED, strict=True)
        readings.append(
            "".join(f"(?:{part}|{ways[part]})" if part in ways else part for part, ways in pairs)
        )
    return f"(?:{'|'.join(readings)})" if readings else "(?!)"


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
        return not (one.explained or other.explained) and bool(syllables(one) & syllables(other))
    return alike([one], [other])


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
