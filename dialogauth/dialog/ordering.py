"""Which profile question comes next."""

from collections.abc import Sequence
from random import Random

from dialogauth.dialog.ratios import Topic, best_knowledge
from dialogauth.domain.evidence import LogRatio
from dialogauth.domain.settings import Order

_NEARLY_AS_HARD: LogRatio = 0.7


def next_topic(
    unasked: Sequence[Topic],
    last: Topic | None,
    needed: LogRatio,
    answers_left: int,
    order: Order,
    random: Random,
) -> Topic:
    """Follow the order, but pass over a question so easy that it would doom the owner."""
    viable = [topic for topic in unasked if _reach(topic, unasked, answers_left) >= needed]
    topics = viable or unasked
    match order:
        case Order.FIXED:
            return topics[0]
        case Order.RANDOM:
            return random.choice(topics)
        case Order.PATH:
            by_id = {topic.question.id: topic for topic in topics}
            onward = (by_id[id] for id in (last.question.follow_ups if last else ()) if id in by_id)
            return next(onward, None) or random.choice(topics)
        case Order.ADAPTIVE:
            enough = min(needed, max(topic.right for topic in topics) - _NEARLY_AS_HARD)
            return random.choice([topic for topic in topics if topic.right >= enough])


def _reach(first: Topic, topics: Sequence[Topic], answers: int) -> LogRatio:
    rest = (topic for topic in topics if topic is not first)
    return first.right + best_knowledge(rest, answers - 1)
