"""Cutting a transcript into answers, cues and words that are neither."""

from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from dialogauth.answers.parsing.cues import Cue, CueTable
from dialogauth.answers.parsing.lexicon import Found, Lexicon
from dialogauth.answers.parsing.words import Word, Words, squash


class Qualifier(Enum):
    """What the words beside an answer do to it."""

    SHIFT = auto()
    """They name another answer by way of this one."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class Piece:
    words: tuple[Word, ...]
    cue: Cue | None = None
    value: Hashable = None
    """The answer that it names."""
    exact: bool = True
    """Whether the answer was spelled out, and not only sounded."""
    passing: bool = False
    """Whether it counts only if no other answer is given."""
    qualifier: Qualifier | None = None

    @property
    def text(self) -> str:
        return squash(self.words)

    @property
    def pause(self) -> bool:
        return self.words[0].pause

    @property
    def mention(self) -> bool:
        return self.value is not None

    @property
    def unknown(self) -> bool:
        return self.cue is None and self.value is None


Pieces = Sequence[Piece]


def cut(words: Words, cues: CueTable, lexicons: Sequence[Lexicon] = ()) -> list[Piece]:
    """Take the longest piece at each place. On a tie a spelled answer wins, and then a cue."""
    answers = [_longest_answer(words, start, lexicons) for start in range(len(words))]
    pieces = []
    start = 0
    while start < len(words):
        answer = answers[start]
        cue, end = _cue_at(words, start, cues, answers) or (None, start + 1)
        if answer and (answer.end > end or (answer.end == end and (answer.exact or not cue))):
            end = answer.end
            pieces.append(Piece(tuple(words[start:end]), value=answer.name, exact=answer.exact))
        else:
            pieces.append(Piece(tuple(words[start:end]), cue))
        start = end
    return pieces


def words_of(pieces: Iterable[Piece]) -> tuple[Word, ...]:
    return tuple(word for piece in pieces for word in piece.words)


def merged(pieces: Iterable[Piece], value: Hashable, *, passing: bool = False) -> Piece:
    return Piece(words_of(pieces), value=value, passing=passing)


def touching(pieces: Pieces, place: int, step: int) -> Piece | None:
    """The piece before (-1) or after (1), unless a pause comes between."""
    other = place + step
    return (
        pieces[other] if 0 <= other < len(pieces) and not pieces[max(place, other)].pause else None
    )


def nearest(pieces: Pieces, place: int, step: int, skip: Container[Cue | None]) -> Piece | None:
    """The next piece in one direction that is not one of the cues to skip."""
    place += step
    while 0 <= place < len(pieces) and pieces[place].cue in skip:
        place += step
    return pieces[place] if 0 <= place < len(pieces) else None


def _longest_answer(words: Words, start: int, lexicons: Sequence[Lexicon]) -> Found | None:
    found = [answer for lexicon in lexicons if (answer := lexicon.find(words, start))]
    return max(found, key=lambda answer: answer.end, default=None)


def _cue_at(
    words: Words, start: int, cues: CueTable, answers: Sequence[Found | None]
) -> tuple[Cue, int] | None:
    """A cue may hold an answer (明白), but not cut into one (係咪咪) or into a longer cue."""
    limit = len(words)
    while found := cues.find(words, start, limit):
        end = found[1]
        for place in range(start + 1, end):
            answer, rival = answers[place], cues.find(words, place, len(words))
            if (answer and answer.exact and answer.end > end) or (
                rival and rival[1] - place > end - start
            ):
                break
        else:
            return found
        limit = end - 1
    return None
