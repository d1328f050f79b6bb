"""Telling a free-text answer from the sentence around it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from dialogauth.answers.reading.claims import clauses
from dialogauth.answers.reading.cues import FILLERS, FRAMES, NOISES, Cue, language_data
from dialogauth.answers.reading.pieces import Piece, Pieces, merged, nearest, touching, words_of
from dialogauth.answers.reading.spelling import spell_number
from dialogauth.answers.reading.words import Word, Words, as_written, simplify, split_words

_LEAD = FRAMES | {Cue.FORMER, Cue.TURN}
_LISTING = FILLERS | {Cue.AND, Cue.OR, Cue.TURN}
_BEFORE_A_NAME = FILLERS | {Cue.LINK, Cue.ARTICLE, Cue.STRESS, Cue.TURN}
_DETERMINERS = ("a", "an", "the")


def core(pieces: Pieces) -> tuple[Words, Pieces]:
    """Part "her name was Biscuit" or "Larkspur Road" into the name and what follows it."""
    start, end = 0, len(pieces)
    lead = next((place for place, piece in enumerate(pieces) if piece.cue not in _LEAD), end)
    for place in range(min(lead, end - 1)):
        piece = pieces[place]
        opens = piece.cue is Cue.HESITATION or (piece.text in _DETERMINERS and lead < end)
        if piece.cue is Cue.NAMING or (place == start and opens):
            start = place + 1
    tail = end
    while tail > start + 1 and pieces[tail - 1].cue in FRAMES | {Cue.SUFFIX}:
        tail -= 1
    for place in range(tail, end):
        piece = pieces[place]
        rest = {later.cue for later in pieces[place:]}
        explains = piece.cue is Cue.NAMING and place + 1 < end and pieces[place - 1].cue is None
        if rest <= NOISES or piece.cue in (Cue.SUFFIX, Cue.TOPIC) or explains:
            end = place
            break
    return words_of(pieces[start:end]), pieces[end:]


def mark_names(pieces: Pieces, value_of: Callable[[Pieces, Pieces], str]) -> list[Piece]:
    """Make each run of content words a mention, whose value comes from its name and endings."""
    marked = []
    for clause in clauses(list(_runs(pieces, value_of))):
        places = [place for place, piece in enumerate(clause) if piece.mention]
        offered = {place for place in places if _is_offered(clause, place)}
        if places and all(
            piece.mention or piece.cue in _LISTING for piece in clause[places[0] : places[-1]]
        ):
            # Whatever is listed beside an answer is an answer too.
            offered = set(places) if offered or _is_bare(clause[: places[0]]) else offered
        asking = any(piece.cue in (Cue.QUERY, Cue.UNSURE) for piece in clause)
        for place, piece in enumerate(clause):
            if piece.mention and place not in offered:
                piece = Piece(piece.words, Cue.FRAME) if asking else replace(piece, passing=True)
            marked.append(piece)
    return marked


def spell_out(words: Words) -> list[Word]:
    """Write figures as words, since "5" and "five" are said alike."""
    spelled = []
    for place, word in enumerate(words):
        if not word.text.isdigit():
            spelled.append(word)
            continue
        chinese = any(other.chinese for other in words[max(place - 1, 0) : place + 2])
        first, *rest = split_words(spell_number(word.text, "yue" if chinese else "en"))
        spelled += [replace(first, gap=word.gap, pause=word.pause), *rest]
    return spelled


def to_cantonese(words: Words) -> Words:
    """Undo a recogniser's habit of writing Cantonese speech as standard Chinese."""
    if not any(word.chinese for word in words):
        return words
    pattern, table = _standard_words()
    return split_words(pattern.sub(lambda found: table[found[0]], simplify(as_written(words))))


@cache
def _standard_words() -> tuple[re.Pattern[str], dict[str, str]]:
    table = {simplify(word): said for word, said in language_data().cantonese.items()}
    return re.compile("|".join(sorted(table, key=len, reverse=True))), table


def _runs(pieces: Pieces, value_of: Callable[[Pieces, Pieces], str]) -> Iterator[Piece]:
    start = 0
    while start < len(pieces):
        if pieces[start].cue:
            yield pieces[start]
            start += 1
            continue
        end = named = start + 1
        while (after := touching(pieces, end - 1, 1)) and (
            after.cue in (None, Cue.SUFFIX, Cue.LINK) or (after.cue is Cue.TOPIC and end > named)
        ):
            end += 1
            named = named if after.cue else end
        yield merged(pieces[start:end], value_of(pieces[start:named], pieces[named:end]))
        start = end


def _is_offered(clause: Pieces, place: int) -> bool:
    before = nearest(clause, place, -1, _BEFORE_A_NAME)
    after = nearest(clause, place, 1, FILLERS)
    return (before is not None and before.cue is Cue.NAMING) or (
        after is not None and after.cue is Cue.COMMITMENT
    )


def _is_bare(lead: Pieces) -> bool:
    """Whether nothing before a word makes it part of a story."""
    return not any(piece.cue is Cue.FRAME for piece in lead)
