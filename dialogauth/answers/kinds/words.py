"""A challenge of words. They are on the screen, so everything here may know them."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from dialogauth.answers.expected import Claims, Expected, Parser
from dialogauth.answers.parsing.cues import FILLERS, common_cues
from dialogauth.answers.parsing.phonetics import sounds
from dialogauth.answers.parsing.pieces import cut, words_of
from dialogauth.answers.parsing.words import has_chinese, split_words
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import LANGUAGES, Challenge, Kind, Language

_NEARLY = 90
"""Similarity out of 100: about one sound in ten may differ."""
_LONGER, _STUMBLE = 1.25, 5
"""A misheard reading has at most this many times the sounds, and this many more."""


class WordsParser(Parser[str]):
    """Its claims are strings of sounds, since no spelling of a word is wrong."""

    kind = Kind.TEXT

    def __init__(self, texts: Sequence[str]) -> None:
        self._wanted = [sounds(split_words(text)) for text in texts]

    def is_reading(self, said: str) -> bool:
        return any(fuzz.ratio(said, wanted) >= _NEARLY for wanted in self._wanted)

    def says_more(self, heard: str) -> bool:
        """Any other speech might be a recording of the owner, played to lend its voice."""
        return len(self._said(heard)) > _LONGER * max(map(len, self._wanted)) + _STUMBLE

    def _doubt(self, heard: str) -> Doubt | None:
        if not (said := self._said(heard)):
            return Doubt.NO_ANSWER
        begun = any(
            len(said) < len(wanted) and fuzz.partial_ratio(said, wanted) >= _NEARLY
            for wanted in self._wanted
        )
        return Doubt.INCOMPLETE if begun and not self.is_reading(said) else None

    def _parse(self, heard: str) -> Claims[str]:
        return Claims((self._said(heard),), 1)

    def _said(self, heard: str) -> str:
        """Fillers are left out, unless they are the words that were asked for."""
        words = split_words(heard)
        if self.is_reading(whole := sounds(words)):
            return whole
        pieces = cut(words, common_cues(counting=False))
        return sounds(words_of(piece for piece in pieces if piece.cue not in FILLERS))


class ExpectedWords(Expected[str]):
    kind = Kind.TEXT
    on_screen = True
    parser: WordsParser

    def __init__(self, challenge: Challenge) -> None:
        self._readings = list(dict.fromkeys(map(challenge.words, LANGUAGES)))
        self.parser = WordsParser([" ".join(words) for words in self._readings])
        self.text, self.guessability = " ".join(self._readings[0]), 0.0

    def spoken(self, language: Language) -> Sequence[str]:
        """As a sentence, and as a list. There are none in a language that it has no words in."""
        return [
            between.join(words)
            for words in self._readings
            if has_chinese("".join(words)) == (language == "yue")
            for between in ((" ", ", ") if language == "en" else ("", ",", "、", " "))
        ]

    def _is(self, value: str) -> bool:
        return self.parser.is_reading(value)
