"""An answer in free text, such as a pet's name."""

import re
from collections.abc import Iterator, Sequence

from dialogauth.answers.expected import LIST_OF_GUESSES, Claims, Expected, Parser
from dialogauth.answers.kinds.shortening import (
    clippings,
    initials,
    main_parts,
    with_each_prefix,
    without_house_number,
    without_owner,
)
from dialogauth.answers.parsing.claims import resolve_claims
from dialogauth.answers.parsing.cues import INTRODUCTIONS, NOISES, Cue, language_data
from dialogauth.answers.parsing.lexicon import Lexicon
from dialogauth.answers.parsing.names import core, mark_names
from dialogauth.answers.parsing.phrases import (
    is_all_numerals,
    number_readings,
    same_phrase,
    spell_out,
)
from dialogauth.answers.parsing.pieces import Piece, Pieces, cut, words_of
from dialogauth.answers.parsing.words import Words, as_written, split_words, squash, written_in
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import Kind, Language

_RIGHT = "(the enrolled answer)"
"""No word holds a bracket, so nothing else that is heard has this value."""
_ADDRESSING = {Cue.QUERY, Cue.CAPTION, Cue.REQUEST, Cue.UNSURE, Cue.AMENDMENT}
_NEVER_IN_A_NAME = {*_ADDRESSING, Cue.ABOUT, Cue.SUFFIX}
_YES_OR_NO = re.compile(r"(.)唔\1")
"""As in 計唔計: a question back."""
_EVERYDAY_WORD = 0.05
"""The guessability of an answer such as "no" or 唔知."""


class TextParser(Parser[str]):
    kind = Kind.TEXT

    def __init__(self, terms: QuestionTerms) -> None:
        self._terms = terms

    def names(self, heard: str) -> list[Piece]:
        """The transcript's pieces, with each run of content words as one mention."""
        pieces = self._terms.cut(spell_out(split_words(heard)))
        return mark_names(pieces, lambda name, _: _value_of(name), self._terms.forms)

    def wording(self, heard: str) -> str | None:
        pieces = self.names(heard)
        sole = resolve_claims(pieces, past=self._terms.entry.past).sole
        named = (piece for piece in pieces if piece.mention and piece.value == sole)
        offered = next((piece for piece in named if not piece.passing), None)
        return as_written(offered.words) if offered else super().wording(heard)

    def _parse(self, heard: str) -> Claims[str]:
        return resolve_claims(self.names(heard), past=self._terms.entry.past)

    def _doubt(self, heard: str) -> Doubt | None:
        """Two names in one breath with no "or" may be one answer, as "Tom and Jerry" is."""
        pieces = self.names(heard)
        claims = resolve_claims(pieces, past=self._terms.entry.past)
        if claims.hedged and len(claims.standing) < LIST_OF_GUESSES:
            return Doubt.HEDGE
        if len(claims.standing) == 2 and _are_apart(pieces):
            return Doubt.HEDGE
        if not claims.named:
            return None if self._is_meant_literally(heard) else Doubt.NO_ANSWER
        return Doubt.NO_ANSWER if self._is_a_remark(pieces) else None

    def _is_a_remark(self, pieces: Pieces) -> bool:
        """Whether its content words are all part of something said to the program or a person."""
        mentions = [piece for piece in pieces if piece.mention]
        if any(piece.value in self._terms.forms for piece in mentions):
            return False
        if _YES_OR_NO.search(squash(words_of(pieces))):
            return True
        if any(piece.cue in _ADDRESSING for piece in pieces):
            return all(piece.passing for piece in mentions)
        # A recogniser that writes capitals gives one to a name.
        cased = self._terms.entry.names and pieces[0].words[0].written.istitle()
        return cased and all(
            piece.passing and as_written(piece.words).encode().islower() for piece in mentions
        )

    def _is_meant_literally(self, heard: str) -> bool:
        """Cue words alone can be a name too, as "No" and "Here We Are" can."""
        pieces = [piece for piece in self._terms.cut(split_words(heard)) if piece.cue not in NOISES]
        return (
            not all(piece.text in language_data().stock_phrases for piece in pieces)
            and not any(piece.cue in _NEVER_IN_A_NAME for piece in pieces)
            and not any(piece.cue is Cue.RETRACTION and len(piece.words) > 1 for piece in pieces)
            and (len(pieces) == 1 or pieces[-1].cue not in INTRODUCTIONS)
        )


class ExpectedText(Expected[str]):
    kind = Kind.TEXT

    def __init__(self, terms: QuestionTerms, typed: str, parser: Parser[str] | None = None) -> None:
        self._terms, self.text, self.parser = terms, typed, parser or TextParser(terms)
        place = without_house_number(typed) if terms.entry.within else typed
        self._words = spell_out(split_words(place))
        if not self._words:
            raise terms.refusal("has no words", "Type what you would say")
        entry = terms.entry
        self._core, endings = core(
            terms.cut(self._words if entry.names else without_owner(self._words))
        )
        self._suffixes = self._suffixes_in(endings)
        self._acronym = typed.lower() if entry.institutions and typed.isupper() else None
        self._bare, *prefixed = with_each_prefix(self._core, terms)
        known = terms.lexicon.find(self._bare, 0)
        name = known.name if known and known.end == len(self._bare) else ""
        # Another character of the same sound is matched as a homophone, unless it is explained.
        lone = len(self._bare) == 1 and self._bare[0].chinese
        self._forms = [form for form in terms.forms.get(name, []) if not (lone and len(form) == 1)]
        whole = [] if endings else [self._words]
        typed_ways = [*whole, self._core, self._bare, *prefixed, *self._other_ways()]
        everyday = not name and all(piece.cue for piece in cut(self._core, terms.cues))
        # "No" is in too many sentences to be looked for in one: it has to be said alone.
        self._lexicons = (
            []
            if everyday
            else [
                Lexicon({_RIGHT: typed_ways}, plurals=not entry.names, romanised=entry.names),
                Lexicon.of_texts({_RIGHT: self._forms}, plurals=not entry.names),
            ]
        )
        self.guessability = max(
            _EVERYDAY_WORD if everyday else 0, *map(terms.guessability, ["", *self._listed()])
        )

    def spoken(self, language: Language) -> Sequence[str]:
        ways = [self.text, as_written(self._core), as_written(self._bare), *self._forms]
        return written_in(language, ways)

    def _other_ways(self) -> Iterator[Words]:
        typed = split_words(self.text)
        if squash(typed) != squash(self._words) or is_all_numerals(self._bare):
            yield from number_readings(self._bare)
        yield from filter(None, main_parts(self.text))
        if self._terms.entry.institutions:
            yield from clippings(self._core)
            yield split_words(initials(self._words))

    def _listed(self) -> Iterator[str]:
        """The common answers that this one would accept, each of which is a way to guess it."""
        for name in self._terms.vocabulary.shares:
            for words in map(split_words, self._terms.forms[name]):
                found = (lexicon.find(words, 0) for lexicon in self._lexicons)
                if any(each and each.end == len(words) for each in found):
                    yield name

    def _parse(self, heard: str) -> Claims[str]:
        words = spell_out(split_words(heard))
        if self._is_all_of(words):
            return Claims((_RIGHT,), named=1)
        pieces = self._terms.cut(words, first=self._lexicons)
        return resolve_claims(
            mark_names(pieces, self._value_of, self._terms.forms), past=self._terms.entry.past
        )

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
        if name[-1].value == _RIGHT and self._terms.is_a_wider_place(words_of(name[:-1])):
            return self._value_of(name[-1:], endings)
        if initials(words_of([*name, *endings])) == self._acronym:
            return _RIGHT
        return _value_of(name)

    def _suffixes_agree(self, endings: Pieces) -> bool:
        return not self._suffixes or self._suffixes_in(endings) <= self._suffixes

    def _suffixes_in(self, endings: Pieces) -> set[str]:
        return {self._terms.suffixes[piece.text] for piece in endings if piece.cue is Cue.SUFFIX}


def _value_of(name: Pieces) -> str:
    listed = name[0].mention and len({piece.value for piece in name}) == 1
    return str(name[0].value) if listed else squash(words_of(name))


def _are_apart(pieces: Pieces) -> bool:
    """Whether a pause or a verb parts the names, so that one may be a guess or a remark."""
    places = [place for place, piece in enumerate(pieces) if piece.mention]
    between = pieces[places[0] + 1 : places[-1] + 1]
    return any(piece.pause or piece.cue in INTRODUCTIONS for piece in between)


def _without_repeats(words: Words) -> Words:
    whole, first = squash(words), ""
    for place, word in enumerate(words):
        if word.pause and first and whole == first * (len(whole) // len(first)):
            return words[:place]
        first += word.text
    return words
