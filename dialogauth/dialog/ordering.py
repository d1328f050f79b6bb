"""Which profile question comes next."""

from collections.abc import Sequence
from random import Random

from dialogauth.dialog.fusion import RatedQuestion, best_knowledge
from dialogauth.domain.evidence import LLR
from dialogauth.domain.settings import Order

_NEARLY_AS_HARD: LLR = 0.7


def next_question(
    unasked: Sequence[RatedQuestion],
    last: RatedQuestion | None,
    needed: LLR,
    answers_left: int,
    order: Order,
    random: Random,
) -> RatedQuestion:
    """Follow the order, but skip a question so guessable that acceptance would be out of reach."""
    viable = [rated for rated in unasked if _reach(rated, unasked, answers_left) >= needed]
    questions = viable or unasked
    match order:
        case Order.FIXED:
            return questions[0]
        case Order.RANDOM:
            return random.choice(questions)
        case Order.PATH:
            by_id = {rated.question.id: rated for rated in questions}
            onward = (by_id[id] for id in (last.question.follow_ups if last else ()) if id in by_id)
            return next(onward, None) or random.choice(questions)
        case Order.ADAPTIVE:
            enough = min(needed, max(rated.right for rated in questions) - _NEARLY_AS_HARD)
            return random.choice([rated for rated in questions if rated.right >= enough])


def _reach(first: RatedQuestion, questions: Sequence[RatedQuestion], answers: int) -> LLR:
    rest = (rated for rated in questions if rated is not first)
    return first.right + best_knowledge(rest, answers - 1)
