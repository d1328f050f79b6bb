"""Splitting text into words that compare alike however they were written."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dialogauth.domain.questions import Language

_HAN = "\u3007\u3400-\u9fff\U00020000-\U0003134f"
_LETTER = rf"(?:[^\W\d_{_HAN}]|[\u0900-\u0e7f])"
_WORD = re.compile(rf"[{_HAN}]|\d+(?:st|nd|rd|th)\b|\d+|{_LETTER}+(?:'{_LETTER}+)*|&", re.I)
_CHINESE = re.compile(f"[{_HAN}]")
_NOT_SPEECH = re.compile(r"\[[^\[\]]{0,40}\]|<\|[^<>]{0,20}\|>|^\s*[(*【][^()*]{0,40}[)*】]\W*$")
_ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_PUNCTUATION = str.maketrans("’‘`○◯", "'''〇〇")
_PAUSE = re.compile(r"[,.;:!?、。—–\n(]|\s-|-\s")
_AND = re.compile(r"(?<=\w)(?: ?'n'? ?| n' )(?<=[ '])(?=\w)", re.I)
_FEW = 6
_ABBREVIATIONS = {"st", "mt", "mr", "mrs", "ms", "dr"}


@dataclass(frozen=True)
class Word:
    """A word in an alphabet, a run of figures, or one Chinese character."""

    text: str
    """In lower case and simplified characters, without accents or apostrophes."""
    written: str
    gap: str = " "
    """What stands between it and the word before."""
    pause: bool = False
    """Whether that gap is a break in speech."""
    context: tuple[str, int] = field(default=("", 0), repr=False, compare=False)
    """The whole text and its place there, which decide how a character is read."""
    explained: bool = False
    """Whether the speaker said which character it is, so that no homophone will do."""

    @property
    def chinese(self) -> bool:
        return has_chinese(self.text)


Words = Sequence[Word]


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def split_words(text: str) -> list[Word]:
    text = unicodedata.normalize("NFKD", text.translate(_PUNCTUATION))
    text = unicodedata.normalize("NFC", _ACCENT_OR_INVISIBLE.sub("", text))
    text = _AND.sub(" & ", _NOT_SPEECH.sub(",", text))
    words: list[Word] = []
    end = 0
    for found in _WORD.finditer(text):
        written, gap, end = found[0], text[end : found.start()], found.end()
        pause = bool(words) and _is_pause(words[-1].text, gap, written)
        words.append(Word(_fold(written), written, gap, pause, (text, found.start())))
    return words


def squash(words: Words) -> str:
    """Join without spaces, since "Sha Tin" is also written "Shatin"."""
    return "".join(word.text for word in words)


def as_written(words: Words) -> str:
    return words[0].written + "".join(word.gap + word.written for word in words[1:])


def simplify(text: str) -> str:
    return _CHINESE.sub(lambda found: _converter().convert(found[0]), text)


def written_in(language: Language, forms: Sequence[str]) -> list[str]:
    """The first few forms in a language, or else in any."""
    own = [form for form in forms if has_chinese(form) == (language == "yue")] or forms
    return list(dict.fromkeys(own))[:_FEW]


def _fold(written: str) -> str:
    if written.isdecimal():
        return "".join(str(int(figure)) for figure in written)
    return "and" if written == "&" else simplify(written.casefold().replace("'", ""))


def _is_pause(before: str, gap: str, after: str) -> bool:
    if has_chinese(before) and has_chinese(after):
        # A recogniser writes a pause in Chinese as a space.
        return _PAUSE.search(gap) is not None or gap.isspace()
    if gap == "." and not has_chinese(before + after):
        return False
    if gap == "," and before.isdecimal() and after.isdecimal() and len(after) == 3 >= len(before):
        return False
    return _PAUSE.search(gap) is not None and not (gap == ". " and before in _ABBREVIATIONS)


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("hk2s")
