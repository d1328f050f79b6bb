"""Which of the answers in a transcript the speaker stands by."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from dialogauth.answers.expected import Claims
from dialogauth.answers.parsing.cues import FILLERS, FRAMES, INTRODUCTIONS, NOISES, Cue
from dialogauth.answers.parsing.pieces import Piece, Pieces, Qualifier, nearest, touching

_OPENERS = {
    Cue.RETRACTION,
    Cue.AMENDMENT,
    Cue.TURN,
    Cue.CONTRAST,
    Cue.REASON,
    Cue.ASIDE,
    Cue.OTHERS,
    Cue.UNSURE,
}
_TIMES = {Cue.FORMER, Cue.PRESENT}
_RESUMING = {Cue.RETRACTION, Cue.AMENDMENT, Cue.CONTRAST, Cue.COMMITMENT, Cue.OR}
_PLACING = ("in", "喺")
_TOO_MANY_TRIES = 4


class _Rank(IntEnum):
    INCIDENTAL = -1
    PASSING = 0
    PLAIN = 1
    CHOSEN = 2


def resolve_claims(pieces: Pieces, *, past: bool = False) -> Claims[Any]:
    """Apply denials, corrections and asides. Nothing here knows the right answer."""
    contrasted = any(piece.cue is Cue.CONTRAST for piece in pieces)
    tracker = _ClaimTracker(past, contrasted)
    for clause in clauses(pieces):
        tracker.follow(clause)
    return tracker.claims()


def clauses(pieces: Pieces) -> Iterator[list[Piece]]:
    pieces = [_resolved(pieces, place) for place in range(len(pieces))]
    clause: list[Piece] = []
    for place, piece in enumerate(pieces):
        if clause and _opens_clause(pieces, place):
            yield clause
            clause = []
        clause.append(piece)
    if clause:
        yield clause


def _resolved(pieces: Pieces, place: int) -> Piece:
    """Resolve the cues whose meaning depends on their neighbours."""
    piece, after = pieces[place], touching(pieces, place, 1)
    if piece.cue is Cue.NO_OR_NOT:
        denies = after is not None and after.cue not in NOISES
        return replace(piece, cue=Cue.DENIAL if denies else Cue.RETRACTION)
    if place > 1 and after and after.mention and pieces[place - 1].mention and piece.text == "to":
        # "I prefer red to green", and "I moved from Sha Tin to Tai Po".
        verb = pieces[place - 2]
        if verb.text == "prefer" or verb.cue is Cue.FORMER:
            return replace(piece, cue=Cue.PRESENT if verb.cue is Cue.FORMER else Cue.DENIAL)
    return piece


def _opens_clause(pieces: Pieces, place: int) -> bool:
    before, piece = pieces[place - 1], pieces[place]
    if piece.cue in NOISES:
        return False
    if before.cue in NOISES or piece.pause:
        # "Not, um, purple" is still a denial.
        said = nearest(pieces, place, -1, NOISES)
        return not (piece.mention and said and said.cue is Cue.DENIAL and len(said.words) == 1)
    if piece.cue in _TIMES:
        # "Sha Tin before" looks back, and "now Tai Po" forward.
        after = touching(pieces, place, 1)
        return after is not None and after.cue not in {*NOISES, Cue.CONTRAST}
    return piece.cue in _OPENERS and not (piece.cue is Cue.OTHERS and before.cue is Cue.NAMING)


@dataclass
class _ClaimTracker:
    """Follows a transcript clause by clause."""

    past: bool
    contrasted: bool
    live: dict[Hashable, _Rank] = field(default_factory=dict)
    """The candidates not yet withdrawn, the latest last."""
    named: set[Hashable] = field(default_factory=set)
    tried: set[Hashable] = field(default_factory=set)
    understood: set[Hashable] = field(default_factory=set)
    """Those that were named with no unknown word beside them."""
    withdrawn: bool = False
    hedged: bool = False
    amending: bool = False
    """The next answer replaces the last."""
    retracted: bool = False
    """The last answer was taken back, and none has replaced it."""
    thinking: bool = False
    """The last thing said was "um" or "wait"."""
    explaining: bool = False

    def follow(self, clause: Pieces) -> None:
        cues = {piece.cue for piece in clause}
        self.named |= {piece.value for piece in clause if piece.mention}
        self.explaining = bool(self.live) and (
            Cue.REASON in cues or (self.explaining and not cues & _RESUMING)
        )
        self.thinking = clause[-1].cue in (Cue.HESITATION, Cue.AMENDMENT)
        denied = _denied(clause) + [piece for piece in clause if piece.qualifier is Qualifier.SHIFT]
        if Cue.RETRACTION in cues:
            denied += self._retract(clause)
        elif Cue.AMENDMENT in cues:
            self.amending = True
        elif Cue.DENIAL in cues and cues <= {*FRAMES, Cue.DENIAL, Cue.TURN, Cue.CONTRAST}:
            self._take_back()
        elsewhere = not self.past and cues & {Cue.FORMER, Cue.OTHERS} and Cue.PRESENT not in cues
        if elsewhere or (Cue.DISMISSAL in cues and not cues & {Cue.REASON, Cue.STRESS}):
            self.withdrawn |= any(piece.mention for piece in clause)
            return
        for piece in denied:
            self.withdrawn = True
            self.live.pop(piece.value, None)
        offered = [
            piece for piece in clause if piece.mention and not any(piece is d for d in denied)
        ]
        # "Osaka, in Japan" only says where it is.
        locates = bool(self.live) and clause[0].text in _PLACING and not self.amending
        for piece in offered:
            self._offer(piece, _Rank.PASSING if locates else self._rank(cues, piece))
        self._doubt(clause, cues, offered, denied)

    def claims(self) -> Claims[Any]:
        top = max(self.live.values(), default=None)
        standing = [value for value, rank in self.live.items() if rank == top]
        if len(self.tried) >= _TOO_MANY_TRIES:
            standing = list(self.tried)
        unsure = self.hedged or not self.understood.issuperset(standing)
        hedged = bool(self.named) and (unsure or (self.retracted and self.thinking))
        return Claims(tuple(standing), len(self.named), self.withdrawn, hedged)

    def _retract(self, clause: Pieces) -> list[Piece]:
        """With nothing to take back, "no purple" denies purple."""
        if self.live or self.retracted:
            self._take_back()
            return []
        return [
            after
            for place, piece in enumerate(clause)
            if piece.cue is Cue.RETRACTION and piece.text == "no"
            if (after := touching(clause, place, 1)) and after.mention
        ]

    def _take_back(self) -> None:
        if self.live and not self.retracted:
            del self.live[max(reversed(self.live), key=self.live.__getitem__)]
            self.withdrawn = self.retracted = True
            self.hedged = False

    def _offer(self, piece: Piece, rank: _Rank) -> None:
        if piece.qualifier is None:
            self.understood.add(piece.value)
        if rank > _Rank.PASSING:
            if self.amending and piece.value not in self.live:
                self._take_back()
            self.tried.add(piece.value)
            self.amending = False
        elif self.amending and self.live and piece.value not in self.live:
            self.hedged = True
        self.retracted = False
        self.live[piece.value] = max(rank, self.live.pop(piece.value, rank))

    def _rank(self, cues: set[Cue | None], piece: Piece) -> _Rank:
        other_time = {Cue.PRESENT, Cue.OTHERS} if self.past else set()
        aside = self.explaining or bool(cues & {Cue.REASON, Cue.ASIDE, *other_time})
        if aside or piece.passing:
            return _Rank.INCIDENTAL if aside and piece.passing else _Rank.PASSING
        if cues & {Cue.COMMITMENT, Cue.PRESENT} or (
            self.contrasted and cues & {Cue.STRESS, Cue.FORMER}
        ):
            return _Rank.CHOSEN
        return _Rank.PLAIN

    def _doubt(
        self, clause: Pieces, cues: set[Cue | None], offered: Pieces, denied: Pieces
    ) -> None:
        if self.explaining:
            return
        if Cue.COMMITMENT in cues and offered:
            self.hedged = False
        replaced = self.amending and _names_something_unlisted(clause)
        self.hedged |= (
            (Cue.OR in cues and not denied)
            or not {piece.value for piece in denied}.isdisjoint(piece.value for piece in offered)
            or (bool(cues & {Cue.QUERY, Cue.CAPTION}) and bool(offered))
            or (bool(self.live) and (Cue.UNSURE in cues or replaced))
        )


def _names_something_unlisted(clause: Pieces) -> bool:
    """Whether a clause names only unlisted words, as the end of "purple, sorry, vermilion"."""
    rest = [piece for piece in clause if piece.cue not in {*FILLERS, *INTRODUCTIONS, Cue.AMENDMENT}]
    return bool(rest) and all(piece.unknown for piece in rest)


def _denied(clause: Pieces) -> list[Piece]:
    """A denial takes the answers after it, or else ("purple is not it") those before."""
    denied: list[Piece] = []
    denying = spent = False
    for place, piece in enumerate(clause):
        if piece.cue is Cue.DENIAL:
            denying, spent = True, False
        elif piece.mention and denying:
            after = touching(clause, place, 1)
            if after and after.cue is Cue.COMMITMENT:
                return [earlier for earlier in clause[:place] if earlier.mention]
            denied.append(piece)
            spent = True
        elif spent and piece.cue in {*INTRODUCTIONS, Cue.STRESS}:
            denying = False
    if denying and not spent:
        return [piece for piece in clause if piece.mention]
    return denied
