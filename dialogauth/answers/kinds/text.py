"""An answer in free text, such as a pet's name."""

from collections.abc import Sequence

from dialogauth.answers.expected import Claims, Expected
from dialogauth.answers.reading.claims import weigh
from dialogauth.answers.reading.cues import Cue
from dialogauth.answers.reading.lexicon import Lexicon
from dialogauth.answers.reading.names import core, mark_names
from dialogauth.answers.reading.phrases import same_phrase, spell_out
from dialogauth.answers.reading.pieces import Pieces, cut, words_of
from dialogauth.answers.reading.words import Words, as_written, split_words, squash, written_in
from dialogauth.answers.topic import Topic
from dialogauth.domain.evidence import Verdict
from dialogauth.domain.questions import Kind, Language

_RIGHT = "(the enrolled answer)"
"""No word holds a bracket, so nothing else that is heard has this value."""
_EVERYDAY_WORD = 0.05
"""The guessability of an answer such as "no" or 唔知."""


class ExpectedText(Expected[str]):
    kind = Kind.TEXT

    def __init__(self, topic: Topic, typed: str) -> None:
        self._topic, self.text = topic, typed
        self._words = spell_out(split_words(typed))
        if not self._words:
            raise topic.refusal("has no words", "Type what you would say")
        pieces = topic.cut(self._words)
        self._core, endings = core(pieces)
        self._suffixes = self._suffixes_in(endings)
        known = topic.lexicon.find(self._core, 0)
        name = known.name if known and known.end == len(self._core) else ""
        self._forms = topic.forms.get(name, [])
        self.guessability = topic.guessability(name)
        ways = [self._core, *map(split_words, self._forms)]
        if not name and all(piece.cue for piece in cut(self._core, topic.cues)):
            # "No" is in too many sentences to be looked for in one: it has to be said alone.
            ways = []
            self.guessability = max(self.guessability, _EVERYDAY_WORD)
        self._lexicon = Lexicon({_RIGHT: ways}, plurals=not topic.entry.names)

    def spoken(self, language: Language) -> Sequence[str]:
        return written_in(language, [self.text, as_written(self._core), *self._forms])

    def _read(self, heard: str) -> Claims[str]:
        words = spell_out(split_words(heard))
        if self._is_all_of(words):
            return Claims((_RIGHT,), named=1)
        pieces = self._topic.cut(words, first=[self._lexicon])
        return weigh(mark_names(pieces, self._value_of), past=self._topic.entry.past)

    def _compare(self, value: str) -> Verdict:
        return value == _RIGHT

    def _is_all_of(self, words: Words) -> bool:
        """Said just as it was enrolled, an answer is right whatever cue words it holds."""
        pieces = [piece for piece in self._topic.cut(words) if piece.cue is not Cue.HESITATION]
        once = _without_repeats(words_of(pieces))
        if any(same_phrase(way, self._words) for way in (words, once)):
            return True
        said, endings = core(self._topic.cut(once))
        return self._suffixes_agree(endings) and same_phrase(said, self._core)

    def _value_of(self, name: Pieces, endings: Pieces) -> str:
        values = {piece.value for piece in name}
        if values == {_RIGHT}:
            # 波波 is not 波 twice, though "Mochi Mochi" is Mochi twice.
            right = len(name) == 1 or len(name[0].text) > (1 if name[0].words[0].chinese else 3)
            if right and self._suffixes_agree(endings):
                return _RIGHT
        elif len(values) == 1 and name[0].mention:
            return str(name[0].value)
        return squash(words_of(name))

    def _suffixes_agree(self, endings: Pieces) -> bool:
        return not self._suffixes or self._suffixes_in(endings) <= self._suffixes

    def _suffixes_in(self, endings: Pieces) -> set[str]:
        return {self._topic.suffixes[piece.text] for piece in endings if piece.cue is Cue.SUFFIX}


def _without_repeats(words: Words) -> Words:
    whole, first = squash(words), ""
    for place, word in enumerate(words):
        if word.pause and first and whole == first * (len(whole) // len(first)):
            return words[:place]
        first += word.text
    return words
