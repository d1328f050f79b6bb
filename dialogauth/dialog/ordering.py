"""Which profile question comes next."""

from collections.abc import Container, Sequence
from random import Random

from dialogauth.dialog.fusion import RatedQuestion, best_knowledge
from dialogauth.domain.evidence import LLR
from dialogauth.domain.settings import Order

_NEARLY_AS_HARD: LLR = 0.7


def viable(unasked: Sequence[RatedQuestion], needed: LLR, answers_left: int) -> list[RatedQuestion]:
    """Those that are not so guessable that acceptance would be out of reach after them."""
    return [rated for rated in unasked if _reach(rated, unasked, answers_left) >= needed]


def unheard(questions: Sequence[RatedQuestion], heard: Container[str]) -> Sequence[RatedQuestion]:
    """Those that someone who overheard the last login could not answer, if there are any."""
    return [rated for rated in questions if rated.question.id not in heard] or questions


def next_question(
    questions: Sequence[RatedQuestion],
    last: RatedQuestion | None,
    needed: LLR,
    order: Order,
    random: Random,
    heard: Container[str],
) -> RatedQuestion:
    if order is Order.FIXED:
        return questions[0]
    if last is None or order is Order.RANDOM:
        return random.choice(unheard(questions, heard))
    match order:
        case Order.PATH:
            by_id = {rated.question.id: rated for rated in questions}
            onward = (by_id[id] for id in last.question.follow_ups if id in by_id)
            return next(onward, None) or random.choice(questions)
        case Order.ADAPTIVE:
            enough = min(needed, max(rated.right for rated in questions) - _NEARLY_AS_HARD)
            return random.choice([rated for rated in questions if rated.right >= enough])


def _reach(first: RatedQuestion, questions: Sequence[RatedQuestion], answers: int) -> LLR:
    rest = (rated for rated in questions if rated is not first)
    return first.right + best_knowledge(rest, answers - 1)
