"""A question's own words: its vocabulary, and what people say around the answer."""

from collections.abc import Sequence
from functools import cached_property

from dialogauth.answers.entries import QuestionEntry, VocabularyEntry, split
from dialogauth.answers.parsing.cues import Cue, CueTable, common_cues, language_data
from dialogauth.answers.parsing.lexicon import Lexicon
from dialogauth.answers.parsing.pieces import Piece, cut
from dialogauth.answers.parsing.words import Words, split_words, squash
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Probability
from dialogauth.domain.questions import Kind

_NO_VOCABULARY = VocabularyEntry(answers=())


class QuestionTerms:
    def __init__(
        self,
        entry: QuestionEntry,
        vocabulary: VocabularyEntry | None,
        within: VocabularyEntry | None,
    ) -> None:
        self._within = within or _NO_VOCABULARY
        self.entry = entry
        self.vocabulary = vocabulary or _NO_VOCABULARY
        self.forms = {forms[0]: forms for forms in map(split, self.vocabulary.answers)}
        """Every way to say each answer, by its name."""
        self.lexicon = Lexicon.of_texts(self.forms, plurals=not entry.names)
        self.suffixes = {
            squash(split_words(form)): group for group in entry.suffixes for form in split(group)
        }
        self.prefixes = [list(map(split_words, split(group))) for group in entry.prefixes]
        self.cues = CueTable(
            [
                (Cue.FRAME, self.vocabulary.ignore),
                (Cue.ABOUT, entry.about),
                # "My birthday's in May."
                (Cue.ABOUT, ",".join(f"{w}'s" for w in split(entry.about) if w.isascii())),
                (Cue.SUFFIX, ",".join(entry.suffixes)),
                (Cue.COUNTED, entry.counted),
                *(language_data().counting.items() if entry.counted else ()),
            ],
            common_cues(counting=entry.kind in (Kind.DATE, Kind.DIGITS, Kind.NUMBER)),
        )

    def cut(self, words: Words, first: Sequence[Lexicon] = ()) -> list[Piece]:
        return cut(words, self.cues, [*first, self.lexicon])

    def is_a_wider_place(self, words: Words) -> bool:
        """Whether these words may stand before an answer, as 北角 does in 北角春秧街."""
        return squash(words) in self._wider_places

    @cached_property
    def _wider_places(self) -> set[str]:
        return {
            squash(split_words(form)) for forms in self._within.answers for form in split(forms)
        }

    def guessability(self, name: str) -> Probability:
        return max(self.vocabulary.shares.get(name, 0), self.entry.guessability)

    def refusal(self, fault: str, way_out: str) -> BadInput:
        """The answer is a secret, so a message never repeats it."""
        return BadInput(f"The answer to {self.entry.id!r} {fault}. {way_out}.")
