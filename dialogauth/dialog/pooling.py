"""Which answers count towards which of the voice's LLRs, in real and simulated logins alike."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Generic, TypeVar

from dialogauth.domain.evidence import LLR, MATCH, Verdict, VoiceEvidence
from dialogauth.domain.questions import Challenge, Prompt

Answer = TypeVar("Answer")
Score = Callable[[Sequence[Answer]], LLR]


class VoicePool(Generic[Answer]):
    """The answers of one login that held speech."""

    def __init__(
        self,
        score: Score[Answer],
        borrowed: Callable[[Answer], LLR],
        score_challenges: Score[Answer] | None = None,
    ) -> None:
        """`borrowed` gives the part of a challenge's LLR that may be a recording's."""
        self._score, self._score_challenges = score, score_challenges or score
        self._borrowed = borrowed
        self.answers: list[Answer] = []
        self.challenges: dict[int, LLR] = {}
        """The places of those among the answers, and what each borrowed."""

    def add(self, answer: Answer, prompt: Prompt, verdict: Verdict) -> VoiceEvidence:
        # A wrong challenge is left out: the owner's voice on other words is what a replayer has.
        if isinstance(prompt, Challenge) and verdict == MATCH:
            self.challenges[len(self.answers)] = self._borrowed(answer)
        self.answers.append(answer)
        return VoiceEvidence(self._score(self.answers), self._on_challenges())

    def _on_challenges(self) -> LLR:
        if not self.challenges:
            return 0.0
        pooled = self._score_challenges([self.answers[place] for place in self.challenges])
        return pooled - fmean(self.challenges.values())
