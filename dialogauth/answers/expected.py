"""Judging a transcript: first whether it is an answer at all, then whether it is the right one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from dialogauth.domain.evidence import Doubt, Probability, Verdict
from dialogauth.domain.questions import Kind, Language

Value = TypeVar("Value", bound=Hashable)

LONGEST_TRANSCRIPT = 2000
"""In characters: four times what anyone says in 30 seconds."""
LIST_OF_GUESSES = 3


@dataclass(frozen=True)
class Claims(Generic[Value]):
    """The candidate answers that a transcript gives, right or wrong."""

    standing: tuple[Value, ...] = ()
    """The distinct values that are left once denials, corrections and asides are applied."""
    named: int = 0
    """How many distinct values were named at all."""
    withdrawn: bool = False
    """Whether anything was denied or corrected."""
    hedged: bool = False

    @property
    def sole(self) -> Value | None:
        """The one value that the speaker commits to."""
        return self.standing[0] if len(self.standing) == 1 and not self.hedged else None

    @property
    def plain(self) -> bool:
        """At most one value and no correction: only then may rescoring overrule the transcript."""
        return self.named <= 1 and not self.withdrawn and not self.hedged


class Parser(ABC, Generic[Value]):
    """Reads a transcript as an answer to one question, and decides whether to ask again.

    It is made from the question alone, so being asked again cannot depend on the secret.
    """

    kind: ClassVar[Kind]

    def doubt(self, heard: str) -> Doubt | None:
        return Doubt.TOO_LONG if len(heard) > LONGEST_TRANSCRIPT else self._doubt(heard)

    def claims(self, heard: str) -> Claims[Value]:
        return Claims(hedged=True) if len(heard) > LONGEST_TRANSCRIPT else self._parse(heard)

    def wording(self, heard: str) -> str | None:
        """The answer that a transcript gives, in a form that can be enrolled."""
        return None if self.doubt(heard) else heard.strip(" .!。！")

    def options(self, language: Language) -> Sequence[Sequence[str]]:
        """The ways to write each answer of a closed set."""
        return []

    def _doubt(self, heard: str) -> Doubt | None:
        """Why to ask again, if at all. Two candidates are a hedge; more are a wrong answer."""
        claims = self._parse(heard)
        if len(claims.standing) >= LIST_OF_GUESSES:
            return None
        if claims.hedged or len(claims.standing) > 1:
            return Doubt.HEDGE
        if claims.standing:
            return None if self._is_complete(claims.standing[0], heard) else Doubt.INCOMPLETE
        return None if claims.named else Doubt.NO_ANSWER

    def _is_complete(self, value: Value, heard: str) -> bool:
        return True

    @abstractmethod
    def _parse(self, heard: str) -> Claims[Value]: ...


class Expected(ABC, Generic[Value]):
    kind: Kind
    on_screen: ClassVar[bool] = False
    """Whether the answer is shown to the speaker, and so is no secret."""
    parser: Parser[Value]
    text: str
    """A form to store, which `Bank.expect` reads back to the same meaning."""
    guessability: Probability
    """The model-estimated share of people whose own answer would match this one."""

    def judge(self, heard: str) -> Verdict:
        return Verdict.of(right=self.matches(heard), doubt=self.parser.doubt(heard))

    def matches(self, heard: str) -> bool:
        """Whether the transcript's one claim is this answer."""
        claimed = self.claims(heard).sole
        return claimed is not None and self._is(claimed)

    def claims(self, heard: str) -> Claims[Value]:
        """Where words can be parsed in several ways, take the one that gives this answer."""
        return Claims(hedged=True) if len(heard) > LONGEST_TRANSCRIPT else self._parse(heard)

    @property
    def always_doubted(self) -> bool:
        """Whether the answer itself, such as "thank you", sounds like a reason to ask again."""
        return self.parser.doubt(self.text) is not None

    def strictest(self) -> "Expected[Value]":
        """The same answer, with nothing that may be left out of it."""
        return self

    @abstractmethod
    def spoken(self, language: Language) -> Sequence[str]:
        """Ways to write the answer as a recogniser might, the likeliest first; never none."""

    def _parse(self, heard: str) -> Claims[Value]:
        return self.parser.claims(heard)

    @abstractmethod
    def _is(self, value: Value) -> bool: ...
