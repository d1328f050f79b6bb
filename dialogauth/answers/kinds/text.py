"""An answer in free text, such as a pet's name."""

from collections.abc import Sequence

from dialogauth.answers.expected import LIST_OF_GUESSES, Claims, Expected, Parser
from dialogauth.answers.parsing.claims import resolve_claims
from dialogauth.answers.parsing.cues import INTRODUCTIONS, NOISES, Cue, language_data
from dialogauth.answers.parsing.lexicon import Lexicon
from dialogauth.answers.parsing.names import core, mark_names
from dialogauth.answers.parsing.phrases import same_phrase, spell_out
from dialogauth.answers.parsing.pieces import Piece, Pieces, cut, words_of
from dialogauth.answers.parsing.words import Words, as_written, split_words, squash, written_in
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import Kind, Language

_RIGHT = "(the enrolled answer)"
"""No word holds a bracket, so nothing else that is heard has this value."""
_NEVER_IN_A_NAME = {Cue.QUERY, Cue.UNSURE, Cue.AMENDMENT, Cue.ABOUT, Cue.SUFFIX}
_EVERYDAY_WORD = 0.05
"""The guessability of an answer such as "no" or 唔知."""


class TextParser(Parser[str]):
    kind = Kind.TEXT

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def names(self, heard: str) -> list[Piece]:
        """The transcript's pieces, with each run of content words as one mention."""
        pieces = self._terms.cut(spell_out(split_words(heard)))
        return mark_names(pieces, lambda name, _: _value_of(name))

    def _parse(self, heard: str) -> Claims[str]:
        return resolve_claims(self.names(heard), past=self._terms.entry.past)

    def _doubt(self, heard: str) -> Doubt | None:
        """Two names with no "or" between them may be one answer, as "Tom and Jerry" is."""
        claims = self._parse(heard)
        if claims.hedged and len(claims.standing) < LIST_OF_GUESSES:
            return Doubt.HEDGE
        return None if claims.named or self._is_meant_literally(heard) else Doubt.NO_ANSWER

    def _is_meant_literally(self, heard: str) -> bool:
        """Cue words alone can be a name too, as "No" and "Here We Are" can."""
        pieces = [piece for piece in self._terms.cut(split_words(heard)) if piece.cue not in NOISES]
        return (
            not all(piece.text in language_data().stock_phrases for piece in pieces)
            and not any(piece.cue in _NEVER_IN_A_NAME for piece in pieces)
            and (len(pieces) == 1 or pieces[-1].cue not in INTRODUCTIONS)
        )


class ExpectedText(Expected[str]):
    kind = Kind.TEXT

    def __init__(self, terms: QuestionTerms, typed: str, parser: Parser[str] | None = None) -> None:
        self._terms, self.text, self.parser = terms, typed, parser or TextParser(terms)
        self._words = spell_out(split_words(typed))
        if not self._words:
            raise terms.refusal("has no words", "Type what you would say")
        pieces = terms.cut(self._words)
        self._core, endings = core(pieces)
        self._suffixes = self._suffixes_in(endings)
        known = terms.lexicon.find(self._core, 0)
        name = known.name if known and known.end == len(self._core) else ""
        self._forms = terms.forms.get(name, [])
        self.guessability = terms.guessability(name)
        ways = [self._core, *map(split_words, self._forms)]
        if not name and all(piece.cue for piece in cut(self._core, terms.cues)):
            # "No" is in too many sentences to be looked for in one: it has to be said alone.
            ways = []
            self.guessability = max(self.guessability, _EVERYDAY_WORD)
        self._lexicon = Lexicon({_RIGHT: ways}, plurals=not terms.entry.names)

    def spoken(self, language: Language) -> Sequence[str]:
        return written_in(language, [self.text, as_written(self._core), *self._forms])

    def _parse(self, heard: str) -> Claims[str]:
        words = spell_out(split_words(heard))
        if self._is_all_of(words):
            return Claims((_RIGHT,), named=1)
        pieces = self._terms.cut(words, first=[self._lexicon])
        return resolve_claims(mark_names(pieces, self._value_of), past=self._terms.entry.past)

    def _is(self, value: str) -> bool:
        return value == _RIGHT

    def _is_all_of(self, words: Words) -> bool:
        """Said just as it was enrolled, an answer is right whatever cue words it holds."""
        pieces = [piece for piece in self._terms.cut(words) if piece.cue is not Cue.HESITATION]
        once = _without_repeats(words_of(pieces))
        if any(same_phrase(way, self._words) for way in (words, once)):
            return True
        said, endings = core(self._terms.cut(once))
        return self._suffixes_agree(endings) and same_phrase(said, self._core)

    def _value_of(self, name: Pieces, endings: Pieces) -> str:
        if {piece.value for piece in name} == {_RIGHT}:
            # 波波 is not 波 twice, though "Mochi Mochi" is Mochi twice.
            right = len(name) == 1 or len(name[0].text) > (1 if name[0].words[0].chinese else 3)
            return _RIGHT if right and self._suffixes_agree(endings) else squash(words_of(name))
        return _value_of(name)

    def _suffixes_agree(self, endings: Pieces) -> bool:
        return not self._suffixes or self._suffixes_in(endings) <= self._suffixes

    def _suffixes_in(self, endings: Pieces) -> set[str]:
        return {self._terms.suffixes[piece.text] for piece in endings if piece.cue is Cue.SUFFIX}


def _value_of(name: Pieces) -> str:
    listed = name[0].mention and len({piece.value for piece in name}) == 1
    return str(name[0].value) if listed else squash(words_of(name))


def _without_repeats(words: Words) -> Words:
    whole, first = squash(words), ""
    for place, word in enumerate(words):
        if word.pause and first and whole == first * (len(whole) // len(first)):
            return words[:place]
        first += word.text
    return words
