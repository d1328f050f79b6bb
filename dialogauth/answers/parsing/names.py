"""Telling a free-text answer from the sentence around it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from dialogauth.answers.parsing.claims import clauses
from dialogauth.answers.parsing.cues import (
    FILLERS,
    FRAMES,
    INTRODUCTIONS,
    NOISES,
    Cue,
)
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged, nearest, touching, words_of
from dialogauth.answers.parsing.spelling import CARDINALS, CHINESE_DIGITS
from dialogauth.answers.parsing.words import Words

_LEAD = FRAMES | {Cue.FORMER, Cue.TURN}
_LISTING = FILLERS | {Cue.AND, Cue.OR, Cue.TURN}
_BEFORE_A_NAME = FILLERS | {Cue.LINK, Cue.ARTICLE, Cue.STRESS, Cue.TURN}
_PLACING = ("in", "喺")
_STORY = (Cue.FRAME, Cue.ARTICLE)
_NUMBERS = {*CARDINALS.values(), *CHINESE_DIGITS, "十", "廿", "卅"}
_DETERMINERS = ("a", "an", "the")


def core(pieces: Pieces) -> tuple[Words, Pieces]:
    """Part "her name was Biscuit" or "Larkspur Road" into the name and what follows it."""
    start = _name_start(pieces)
    end = _name_end(pieces, start)
    return words_of(pieces[start:end]), pieces[end:]


def _name_start(pieces: Pieces) -> int:
    start = 0
    only_small_words = True
    for place, piece in enumerate(pieces[:-1]):
        if piece.cue in (Cue.DENIAL, Cue.NO_OR_NOT):
            break
        only_small_words &= piece.cue in _LEAD
        # "My gecko was called" and "my favourite snack is" lead in, whatever the noun.
        stressed = any(earlier.cue is Cue.STRESS for earlier in pieces[:place][-3:])
        framed = pieces[0].cue in _LEAD and (stressed or piece.cue is Cue.CALLING)
        opens = piece.cue is Cue.HESITATION or piece.text in _DETERMINERS
        if (piece.cue in INTRODUCTIONS and (only_small_words or framed)) or (
            place == start and opens
        ):
            start = place + 1
    return start


def _name_end(pieces: Pieces, start: int) -> int:
    tail = len(pieces)
    while tail > start + 1 and pieces[tail - 1].cue in FRAMES | {Cue.SUFFIX}:
        tail -= 1
    for place in range(tail, len(pieces)):
        piece, rest = pieces[place], pieces[place + 1 :]
        explains = piece.cue in INTRODUCTIONS and pieces[place - 1].cue is None
        noises = all(later.cue in NOISES for later in (piece, *rest))
        if noises or piece.cue in (Cue.SUFFIX, Cue.ABOUT) or (explains and rest):
            return place
    return len(pieces)


def mark_names(pieces: Pieces, value_of: Callable[[Pieces, Pieces], str]) -> list[Piece]:
    """Make each run of content words a mention, whose value comes from its name and endings."""
    runs = list(_runs([_unless_beside_a_name(pieces, at) for at in range(len(pieces))], value_of))
    marked = []
    named = False
    for clause in clauses(runs):
        # "Willow Lane, in Leeds" only says where it is.
        locates = clause[0].text in _PLACING and named
        offered = [] if locates else _offered(clause)
        named |= any(clause[place].cue is Cue.SUFFIX for place in offered)
        asking = any(piece.cue in (Cue.QUERY, Cue.UNSURE) for piece in clause)
        for place, piece in enumerate(clause):
            if piece.mention and place not in offered:
                piece = Piece(piece.words, Cue.FRAME) if asking else replace(piece, passing=True)
            marked.append(piece)
    return marked


def _unless_beside_a_name(pieces: Pieces, place: int) -> Piece:
    """In "we adopted Mochi" and "12 Larkspur Road" the capital shows where the name begins."""
    piece, before, after = pieces[place], touching(pieces, place, -1), touching(pieces, place, 1)
    if not piece.unknown or after is None or after.cue or not after.words[0].written.istitle():
        return piece
    in_sentence = before is not None and not before.mention and piece.words[0].written.islower()
    house = piece.text in _NUMBERS and any(later.cue is Cue.SUFFIX for later in pieces[place:][:6])
    return Piece(piece.words, Cue.FRAME) if in_sentence or house else piece


def _runs(pieces: Pieces, value_of: Callable[[Pieces, Pieces], str]) -> Iterator[Piece]:
    start = 0
    while start < len(pieces):
        if pieces[start].cue:
            yield pieces[start]
            start += 1
            continue
        end = named = start + 1
        while (after := touching(pieces, end - 1, 1)) and _continues(pieces[end - 1], after):
            end += 1
            named = named if after.cue else end
        endings = pieces[named:end]
        run = merged(pieces[start:end], value_of(pieces[start:named], endings))
        yield replace(run, cue=Cue.SUFFIX) if any(p.cue is Cue.SUFFIX for p in endings) else run
        start = end


def _continues(last: Piece, piece: Piece) -> bool:
    if last.cue in (Cue.SUFFIX, Cue.ABOUT):
        # "Larkspur Road West" is another road, but 海棠街十二號 is a house in the same one.
        return piece.cue in (None, Cue.SUFFIX, Cue.ABOUT) and piece.text not in _NUMBERS
    return piece.cue in (None, Cue.SUFFIX, Cue.LINK)


def _offered(clause: Pieces) -> list[int]:
    """The mentions of a clause that are put forward as the answer, and are not its story."""
    lists: list[list[int]] = []
    for place, piece in enumerate(clause):
        before = nearest(clause, place, -1, _LISTING) if piece.mention else None
        if (
            before
            and before.mention
            and (piece.cue or not (before.cue and clause[place - 1] is before))
        ):
            lists[-1].append(place)
        elif piece.mention:
            lists.append([place])
    force = [max(_force(clause, place) for place in places) for places in lists]
    if not any(force):
        bare = len(lists) == 1 and all(p.cue not in _STORY for p in clause[: lists[0][0]])
        return lists[0] if bare else []
    strongest = max(force)
    return [
        at for places, one in zip(lists, force, strict=True) if one == strongest for at in places
    ]


def _force(clause: Pieces, place: int) -> int:
    """ "Called X" and "X Road" outweigh "in X" and "was X", which outweigh a word alone."""
    before = nearest(clause, place, -1, _BEFORE_A_NAME)
    after = nearest(clause, place, 1, FILLERS)
    lead = before.cue if before else None
    if lead is Cue.CALLING or clause[place].cue is Cue.SUFFIX:
        return 2
    words = clause[place].words
    if all(word.text in _NUMBERS for word in words):
        return 0
    proper = place > 0 and words[0].written.istitle()
    return proper or lead is Cue.NAMING or (after is not None and after.cue is Cue.COMMITMENT)
