"""Telling what is said to the program, such as "Sorry, what?", from an answer."""

from functools import cache

import msgspec

from dialogauth.answers.entries import split
from dialogauth.answers.parsing.cues import FRAMES, Cue, common_cues
from dialogauth.answers.parsing.lexicon import Lexicon
from dialogauth.answers.parsing.pieces import cut
from dialogauth.answers.parsing.words import split_words
from dialogauth.domain.files import read_toml, shipped
from dialogauth.domain.questions import Request

_BESIDE_A_REQUEST = FRAMES | {
    *(Cue.QUERY, Cue.REQUEST, Cue.AMENDMENT, Cue.RETRACTION, Cue.UNSURE),
    *(Cue.TURN, Cue.CONTRAST, Cue.AND, Cue.PRESENT),
}
_MOST_WORDS = 20


class _Phrases(msgspec.Struct, forbid_unknown_fields=True):
    phrases: str
    means: Request | None = None


def request_in(heard: str) -> Request | None:
    """A transcript that holds anything which could be an answer is no request."""
    groups, lexicon = _requests()
    if len(words := split_words(heard)) > _MOST_WORDS:
        return None
    pieces = cut(words, common_cues(counting=False), [lexicon])
    if not all(piece.mention or piece.cue in _BESIDE_A_REQUEST for piece in pieces):
        return None
    # A longer cue may have hidden a phrase, as "say that again" does "again".
    places = [
        int(found.name)
        for start, word in enumerate(words)
        if (found := lexicon.find(words, start))
        # One character has too many homophones: 婷婷 is a name, not 停.
        and (found.exact or not word.chinese or found.end > start + 1)
    ]
    return groups[min(places)].means if places else None


@cache
def _requests() -> tuple[list[_Phrases], Lexicon]:
    groups = read_toml(shipped("prompts") / "requests.toml", dict[str, list[_Phrases]])["request"]
    forms = {str(place): split(group.phrases) for place, group in enumerate(groups)}
    return groups, Lexicon.of_texts(forms, plurals=False)
