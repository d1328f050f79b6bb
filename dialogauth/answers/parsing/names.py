"""Telling a free-text answer from the sentence around it."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace

from dialogauth.answers.parsing.claims import clauses
from dialogauth.answers.parsing.cues import (
    FILLERS,
    FRAMES,
    INTRODUCTIONS,
    NOISES,
    Cue,
)
from dialogauth.answers.parsing.phonetics import syllables
from dialogauth.answers.parsing.pieces import Piece, Pieces, merged, nearest, touching, words_of
from dialogauth.answers.parsing.spelling import CARDINALS, CHINESE_DIGITS
from dialogauth.answers.parsing.words import Word, Words

_LEAD = FRAMES | {Cue.FORMER, Cue.TURN}
_LISTING = FILLERS | {Cue.AND, Cue.OR, Cue.TURN}
_BEFORE_A_NAME = FILLERS | {Cue.LINK, Cue.ARTICLE, Cue.STRESS, Cue.TURN}
_COPULAS = ("is", "was", "be", "its", "thats", "say", "系", "是", "就系", "就是", "梗系")
_STORY = (Cue.FRAME, Cue.ARTICLE)
_SENTENCE = {*_STORY, Cue.NAMING, Cue.ABOUT, Cue.STRESS}
_NUMBERS = {*CARDINALS.values(), *CHINESE_DIGITS, "十", "廿", "卅"}
_PRONOUNS, _CALLING = ("佢", "他", "她", "老师"), ("sing", "giu")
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
        introduces = piece.cue in INTRODUCTIONS and (only_small_words or framed)
        if introduces or (place == start and opens):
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


def mark_names(
    pieces: Pieces, value_of: Callable[[Pieces, Pieces], str], listed: Container[object]
) -> list[Piece]:
    """Make each run of content words a mention, whose value comes from its name and endings.

    Which mentions are the answer and which its story goes by the sentence and the `listed`
    answers alone, so that a story cannot carry several guesses.
    """
    runs = list(_runs([_unless_beside_a_name(pieces, at) for at in range(len(pieces))], value_of))
    marked: list[Piece] = []
    imagined = False
    for clause in clauses(runs):
        cues = {piece.cue for piece in clause}
        imagined |= Cue.CAPTION in cues
        addressing = imagined or (Cue.REQUEST in cues and Cue.CALLING not in cues)
        offered = [] if addressing else _offered(clause)
        earlier = [piece for piece in marked if piece.mention and not piece.passing]
        asking = imagined or cues & {Cue.QUERY, Cue.UNSURE}
        for place, piece in enumerate(clause):
            story = piece.value not in listed and _is_story(
                clause, place, marked if earlier else []
            )
            if piece.mention and (place not in offered or story):
                piece = Piece(piece.words, Cue.FRAME) if asking else replace(piece, passing=True)
            marked.append(piece)
    # Where nothing is put forward, the longest mention is the likeliest to be the answer.
    passing = [piece for piece in marked if piece.passing and piece.value not in listed]
    likeliest = max(reversed(passing), key=_prominence, default=None)
    return [
        Piece(piece.words, Cue.FRAME) if piece in passing and piece is not likeliest else piece
        for piece in marked
    ]


def _prominence(piece: Piece) -> tuple[bool, int]:
    return _is_capitalised(piece.words[-1]), len(piece.text)


def _is_story(clause: Pieces, place: int, answered: Pieces) -> bool:
    """Whether a mention describes the answer, or goes on about one already given."""
    piece, lead = clause[place], nearest(clause, place, -1, _BEFORE_A_NAME | {Cue.FRAME})
    before, after = touching(clause, place, -1), touching(clause, place, 1)
    if lead is None and after and after is clause[-1]:
        # "That Spartan film", and 阿嫲改嘅.
        return after.text == "嘅" or (before is not None and after.cue is Cue.ABOUT)
    if answered and _goes_on(clause, lead, answered):
        return True
    if piece.cue is Cue.SUFFIX or any(map(_is_capitalised, piece.words)):
        return False
    if lead is None:
        phrase = len(clause) > 1 and any(other.cue in (Cue.FRAME, Cue.LINK) for other in clause)
        return bool(answered) and not piece.words[0].chinese and (phrase or len(piece.words) > 2)
    if lead.cue is not Cue.NAMING:
        return False
    if before is not None and before.text in _DETERMINERS:
        return True
    return bool(answered) and not _answers_again(lead, answered)


def _goes_on(clause: Pieces, lead: Piece | None, answered: Pieces) -> bool:
    """Whether a clause after the answer is a sentence of its own, which offers no other."""
    cues = {piece.cue for piece in clause}
    return (
        not cues.isdisjoint(_SENTENCE)
        and cues <= {None, *_SENTENCE, *FILLERS, Cue.LINK, Cue.SUFFIX}
        and not (lead and _answers_again(lead, answered))
    )


def _answers_again(lead: Piece, answered: Pieces) -> bool:
    repeats = lead.cue is Cue.NAMING and any(lead.text == other.text for other in answered)
    return repeats or lead.text in _COPULAS


def _is_capitalised(word: Word) -> bool:
    return word.written[0].isupper()


def _unless_beside_a_name(pieces: Pieces, place: int) -> Piece:
    """In "we adopted Mochi" and "12 Larkspur Road" the capital shows where the name begins."""
    piece, before, after = pieces[place], touching(pieces, place, -1), touching(pieces, place, 1)
    if piece.unknown and before and after and before.text in _PRONOUNS and _sounds_calling(piece):
        return Piece(piece.words, Cue.CALLING)
    if piece.cue is Cue.OTHERS and _owns(pieces, place):
        return Piece(piece.words, Cue.FRAME)
    if (
        piece.unknown
        and before
        and after
        and after.text in ("me", "us")
        and piece.words[0].written.islower()
    ):
        return Piece(piece.words, Cue.FRAME)  # The verb of "Acme gave me a job".
    if not piece.unknown or after is None or after.cue or not _is_capitalised(after.words[0]):
        return piece
    in_sentence = before is not None and not before.mention and piece.words[0].written.islower()
    house = piece.text in _NUMBERS and any(later.cue is Cue.SUFFIX for later in pieces[place:][:6])
    return Piece(piece.words, Cue.FRAME) if in_sentence or house else piece


def _sounds_calling(piece: Piece) -> bool:
    """A recogniser that mistakes the tone of 姓 or 叫 writes another character."""
    return any(syllable[:-1] in _CALLING for syllable in syllables(piece.words[0]))


def _owns(pieces: Pieces, place: int) -> bool:
    """ "My mum's soup" is the speaker's answer, and "my mum's favourite" is not."""
    after = touching(pieces, place, 1)
    if after and not after.cue and pieces[place].words[-1].written.endswith("'s"):
        return True
    rest = [piece.text for piece in pieces[place + 1 :][:3]]
    return "嘅" in rest and all(
        piece.cue not in (Cue.STRESS, Cue.NAMING)
        for piece in pieces[place:][: rest.index("嘅") + 1]
    )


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
    proper = place > 0 and _is_capitalised(words[0])
    return proper or lead is Cue.NAMING or (after is not None and after.cue is Cue.COMMITMENT)
