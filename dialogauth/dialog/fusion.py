"""Score fusion: the evidence's LLR against each rival, and against all of them at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp, log

from dialogauth.domain.decision import CHALLENGE, Policy, Rival
from dialogauth.domain.evidence import LLR, Probability, VoiceEvidence
from dialogauth.domain.questions import Question

MOST_ANSWERS = 6
_SLIPS: Probability = 0.02
"""Owners also misspeak and misremember, which no recogniser test shows."""
_HEADROOM: LLR = log(1.5)
"""A rival that only just passes would leave no room in the sum for the others."""


@dataclass(frozen=True)
class RatedQuestion:
    """A profile question, with what a right and a wrong answer to it are worth."""

    question: Question
    right: LLR
    wrong: LLR


def rate_question(question: Question, guessability: Probability, policy: Policy) -> RatedQuestion:
    return RatedQuestion(question, *_worth(question.kind, guessability, policy))


def rival_llrs(
    voice: VoiceEvidence, knowledge: LLR, challenges: Iterable[bool], policy: Policy
) -> dict[Rival, LLR]:
    right, wrong = _worth(CHALLENGE, 0, policy)
    fresh = sum(right if matched else wrong for matched in challenges)
    pooled = _capped(voice.pooled, policy)
    return {
        Rival.STRANGER: pooled + knowledge,
        Rival.INSIDER: pooled,
        Rival.SOUND_ALIKE: knowledge,
        # A replayer picks whichever serves better: stale words, or their own voice.
        Rival.REPLAYER: min(fresh, _capped(voice.challenges, policy)),
    }


def fuse(llrs: Mapping[Rival, LLR], policy: Policy) -> LLR:
    """Weigh the owner against all rivals at once, so the strongest rival rules."""
    return -log(sum(policy.weights[rival] * exp(-llr) for rival, llr in llrs.items()))


def shortfall(rival: Rival, llr: LLR, policy: Policy) -> LLR:
    """How far this rival, taken alone, holds the score below acceptance."""
    return policy.accept_at - fuse({rival: llr}, policy)


def knowledge_needed(knowledge: LLR, policy: Policy) -> LLR:
    return shortfall(Rival.SOUND_ALIKE, knowledge, policy) + _HEADROOM


def best_knowledge(questions: Iterable[RatedQuestion], answers: int) -> LLR:
    """The most that this many right answers could add."""
    return sum(sorted((rated.right for rated in questions), reverse=True)[: max(answers, 0)])


def could_pass(questions: Iterable[RatedQuestion], policy: Policy) -> bool:
    """Whether these answers, in sum, are hard enough to guess for a login to succeed."""
    return best_knowledge(questions, MOST_ANSWERS - 1) >= knowledge_needed(0, policy)


def _worth(kind: str, guessability: Probability, policy: Policy) -> tuple[LLR, LLR]:
    rates = policy.checks[kind]
    owner_wrong = rates.missed + _SLIPS
    rival_right = min(guessability + rates.false_match, 1 - owner_wrong)
    return log((1 - owner_wrong) / rival_right), log(owner_wrong / (1 - rival_right))


def _capped(llr: LLR, policy: Policy) -> LLR:
    # Written so that a NaN LLR counts against the speaker.
    return min(llr, policy.voice_cap) if llr > -policy.voice_cap else -policy.voice_cap
