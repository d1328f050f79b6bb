"""What a login can ask. A person can answer anything; a script only what it recorded."""

from collections.abc import Container, Mapping, Sequence
from random import Random

from dialogauth.domain.questions import LANGUAGES, Challenge, Language

DIGITS, WORDS = 5, 3
"""In one challenge."""


class Repertoire:
    def __init__(self, words: Mapping[Language, Sequence[str]] | None = None) -> None:
        """Without words, the challenges are digits."""
        self._words = words

    def can_ask(self, question_id: str) -> bool:
        return True

    def challenge(self, random: Random, given: Container[str] = ()) -> Challenge | None:
        """None of its words has been `given`, so it cannot be spliced from earlier ones."""
        if self._words is None:
            # No digit twice: a doubled one is easily heard as one.
            return Challenge("".join(random.sample("0123456789", DIGITS)))
        fresh = ([w for w in self._words[language] if w not in given] for language in LANGUAGES)
        english, cantonese = (tuple(random.sample(words, WORDS)) for words in fresh)
        return Challenge(english=english, cantonese=cantonese)

    def repeat(self, challenge: Challenge) -> Challenge | None:
        return challenge
