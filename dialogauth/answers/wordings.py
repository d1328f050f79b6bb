"""An answer that its owner gives in several wordings."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from dialogauth.answers.expected import Claims, Expected
from dialogauth.domain.questions import Language


class AnyWording(Expected[Any]):
    """Right if any wording is, and worth only what the easiest is. The first is the typed one."""

    def __init__(self, wordings: Sequence[Expected[Any]]) -> None:
        self._wordings = wordings
        self.kind, self.text, self.parser = wordings[0].kind, wordings[0].text, wordings[0].parser
        self.guessability = max(each.guessability for each in wordings)

    def matches(self, heard: str) -> bool:
        # All are tried, so that the time taken does not show which was said.
        return sum(each.matches(heard) for each in self._wordings) > 0

    @property
    def always_doubted(self) -> bool:
        return any(each.always_doubted for each in self._wordings)

    def strictest(self) -> Expected[Any]:
        return AnyWording([each.strictest() for each in self._wordings])

    def spoken(self, language: Language) -> Sequence[str]:
        by_rank = zip_longest(*(each.spoken(language) for each in self._wordings))
        return list(dict.fromkeys(filter(None, chain(*by_rank))))

    def _parse(self, heard: str) -> Claims[Any]:
        return max(self._wordings, key=lambda each: each.matches(heard)).claims(heard)

    def _is(self, value: Any) -> bool:
        return any(each._is(value) for each in self._wordings)
