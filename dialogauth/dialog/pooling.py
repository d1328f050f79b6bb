"""Which answers count towards which of the voice's LLRs, in real and simulated logins alike."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from dialogauth.domain.evidence import LLR, MATCH, Verdict, VoiceEvidence
from dialogauth.domain.questions import Challenge, Prompt

Answer = TypeVar("Answer")
Score = Callable[[Sequence[Answer]], LLR]


class VoicePool(Generic[Answer]):
    """The answers of one login that held speech."""

    def __init__(self, score: Score[Answer], score_challenges: Score[Answer] | None = None) -> None:
        self._score, self._score_challenges = score, score_challenges or score
        self.answers: list[Answer] = []
        self._challenges: list[Answer] = []

    def add(self, answer: Answer, prompt: Prompt, verdict: Verdict) -> VoiceEvidence:
        self.answers.append(answer)
        # A wrong challenge is left out: the owner's voice on other digits is what a replayer has.
        if isinstance(prompt, Challenge) and verdict == MATCH:
            self._challenges.append(answer)
        challenges = self._score_challenges(self._challenges) if self._challenges else 0.0
        return VoiceEvidence(self._score(self.answers), challenges)
