"""What the evidence is worth against each rival, and against all of them at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp, log

from dialogauth.domain.decision import CHALLENGE, Policy, Rival
from dialogauth.domain.evidence import LogRatio, Probability, VoiceEvidence
from dialogauth.domain.questions import Question

MOST_ANSWERS = 6
_SLIPS: Probability = 0.02
"""Owners also misspeak and misremember, which no recogniser test shows."""
_HEADROOM: LogRatio = log(1.5)
"""A rival that only just passes would leave no room in the sum for the others."""


@dataclass(frozen=True)
class Topic:
    """A profile question, with what a right and a wrong answer to it are worth."""

    question: Question
    right: LogRatio
    wrong: LogRatio


def weigh(question: Question, guessability: Probability, policy: Policy) -> Topic:
    return Topic(question, *_worth(question.kind, guessability, policy))


def rival_ratios(
    voice: VoiceEvidence, knowledge: LogRatio, challenges: Iterable[bool], policy: Policy
) -> dict[Rival, LogRatio]:
    right, wrong = _worth(CHALLENGE, 0, policy)
    digits = sum(right if matched else wrong for matched in challenges)
    pooled = _capped(voice.pooled, policy)
    return {
        Rival.STRANGER: pooled + knowledge,
        Rival.INSIDER: pooled,
        Rival.SOUND_ALIKE: knowledge,
        # A replayer picks whichever serves better: stale digits, or their own voice.
        Rival.REPLAYER: min(digits, _capped(voice.challenges, policy)),
    }


def fuse(ratios: Mapping[Rival, LogRatio], policy: Policy) -> LogRatio:
    """Weigh the owner against all rivals at once, so the strongest rival rules."""
    return -log(sum(policy.weights[rival] * exp(-ratio) for rival, ratio in ratios.items()))


def shortfall(rival: Rival, ratio: LogRatio, policy: Policy) -> LogRatio:
    """How far this rival, taken alone, holds the score below acceptance."""
    return policy.accept_at - fuse({rival: ratio}, policy)


def knowledge_needed(knowledge: LogRatio, policy: Policy) -> LogRatio:
    return shortfall(Rival.SOUND_ALIKE, knowledge, policy) + _HEADROOM


def best_knowledge(topics: Iterable[Topic], answers: int) -> LogRatio:
    """The most that this many right answers could add."""
    return sum(sorted((topic.right for topic in topics), reverse=True)[: max(answers, 0)])


def could_pass(topics: Iterable[Topic], policy: Policy) -> bool:
    """Whether these answers, in sum, are hard enough to guess for a login to succeed."""
    return best_knowledge(topics, MOST_ANSWERS - 1) >= knowledge_needed(0, policy)


def _worth(kind: str, guessability: Probability, policy: Policy) -> tuple[LogRatio, LogRatio]:
    rates = policy.checks[kind]
    owner_wrong = rates.missed + _SLIPS
    rival_right = min(guessability + rates.false_match, 1 - owner_wrong)
    return log((1 - owner_wrong) / rival_right), log(owner_wrong / (1 - rival_right))


def _capped(ratio: LogRatio, policy: Policy) -> LogRatio:
    # Written so that a ratio that is not a number counts against the speaker.
    return min(ratio, policy.voice_cap) if ratio > -policy.voice_cap else -policy.voice_cap
