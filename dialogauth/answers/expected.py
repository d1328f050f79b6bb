"""An enrolled answer, ready to judge what was heard."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from dialogauth.domain.evidence import Doubt, Probability, Verdict
from dialogauth.domain.questions import Kind, Language

Value = TypeVar("Value", bound=Hashable)

LONGEST_TRANSCRIPT = 2000
"""In characters: four times what anyone says in 30 seconds."""
_LIST = 3


@dataclass(frozen=True)
class Claims(Generic[Value]):
    """What a transcript puts forward, right or wrong."""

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
        """At most one value, and no second thoughts: only then may the sound overrule the text."""
        return self.named <= 1 and not self.withdrawn and not self.hedged


class Expected(ABC, Generic[Value]):
    kind: ClassVar[Kind]
    on_screen: ClassVar[bool] = False
    """Whether the answer is shown to the speaker, and so is no secret."""
    text: str
    """A form to store, which `Bank.expect` reads back to the same meaning."""
    guessability: Probability
    """The model-estimated share of people whose own answer would match this one."""

    def judge(self, heard: str) -> Verdict:
        """One recording makes one claim: two candidates are a hedge, and more are wrong."""
        if len(heard) > LONGEST_TRANSCRIPT:
            return Doubt.TOO_LONG
        claims = self.claims(heard)
        if len(claims.standing) >= _LIST:
            return False
        if claims.hedged or len(claims.standing) > 1:
            return Doubt.HEDGE
        if claims.standing:
            return self._compare(claims.standing[0])
        return False if claims.named else Doubt.NO_ANSWER

    def claims(self, heard: str) -> Claims[Value]:
        return Claims(hedged=True) if len(heard) > LONGEST_TRANSCRIPT else self._read(heard)

    @abstractmethod
    def spoken(self, language: Language) -> Sequence[str]:
        """Ways to write the answer as a recogniser might, the likeliest first; never none."""

    def options(self, language: Language) -> Sequence[Sequence[str]]:
        """The ways to write each answer of a closed set, the same whichever was enrolled."""
        return []

    @abstractmethod
    def _read(self, heard: str) -> Claims[Value]: ...

    @abstractmethod
    def _compare(self, value: Value) -> Verdict: ...
