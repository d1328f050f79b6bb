"""Playing the owner and each rival against the real login dialog.

The voices are real. A corpus holds no profile answers, so those are drawn from the bank's
estimates, and what the check makes of them is drawn at its measured rates.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from dialogauth.answers.bank import Bank
from dialogauth.dialog.enrolment import WANTED_QUESTIONS
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.ratios import Topic, could_pass, weigh
from dialogauth.domain.decision import CHALLENGE, CheckRates, Policy, Rival
from dialogauth.domain.evidence import Doubt, Evidence, Probability, Verdict, VoiceEvidence
from dialogauth.domain.questions import Ask
from dialogauth.domain.settings import Order
from dialogauth.evaluation.visits import Visit

Part = Rival | Literal["owner"]
OWNER: Part = "owner"
_SKIPPED: Probability = 0.5
_PROFILES = 500
_OWNER_REPEATS = 5
_SOUND_ALIKE_REPEATS = 10


@dataclass(frozen=True)
class MadeUpProfile:
    topics: Sequence[Topic]
    guessed: Mapping[str, Probability]
    """By question, the chance that the likeliest guess is this person's answer."""


@dataclass(frozen=True)
class Casting:
    """One login to play."""

    part: Part
    visit: Visit
    """The person at the microphone."""
    claimed: str
    seed: int
    recordings: Visit | None = None
    """What a replayer plays in answer to profile questions."""


def cast(part: Part, visits: Sequence[Visit]) -> list[Casting]:
    own = [visit for visit in visits if visit.speaker in visit.claimed]
    if part in (OWNER, Rival.SOUND_ALIKE):
        repeated = own * (_OWNER_REPEATS if part == OWNER else _SOUND_ALIKE_REPEATS)
        return [Casting(part, visit, visit.speaker, seed) for seed, visit in enumerate(repeated)]
    pairs = [(visit, name) for visit in visits for name in visit.claimed if name != visit.speaker]
    if part is not Rival.REPLAYER:
        return [Casting(part, visit, name, seed) for seed, (visit, name) in enumerate(pairs)]
    stolen = defaultdict(list)
    for visit in own:
        stolen[visit.speaker].append(visit)
    return [
        Casting(part, visit, name, seed, stolen[name][seed % len(stolen[name])])
        for seed, (visit, name) in enumerate(pairs)
        if name in stolen
    ]


def made_up_profiles(bank: Bank, policy: Policy) -> list[MadeUpProfile]:
    """Enrol people who skip half of the questions offered, and answer as the bank expects."""
    random, profiles = Random(0), []
    likely = {id: bank.likely_answers(id) for id in bank.questions}
    for _ in range(_PROFILES):
        topics: list[Topic] = []
        guessed: dict[str, Probability] = {}
        for id in _offered(list(bank.questions), random):
            if len(topics) >= WANTED_QUESTIONS and could_pass(topics, policy):
                break
            shares, tail = list(likely[id].shares.values()), likely[id].tail
            (rank,) = random.choices(range(len(shares) + 1), [*shares, max(0, 1 - sum(shares))])
            topics.append(weigh(bank.questions[id], [*shares, tail][rank], policy))
            guessed[id] = float(rank == 0) if shares else tail
        profiles.append(MadeUpProfile(topics, guessed))
    return profiles


def play(
    casting: Casting,
    profiles: Sequence[MadeUpProfile],
    policy: Policy,
    order: Order = Order.ADAPTIVE,
    *,
    misheard: bool = True,
) -> LoginDialog:
    """Run one login to its end. Only an owner is ever misheard, and only if `misheard`."""
    random = Random(casting.seed)
    profile = random.choice(profiles)
    dialog = LoginDialog(profile.topics, policy, order, random=random)
    # A replayer is granted the owner's pooled voice, as long recordings would drown their own.
    pooled = casting.recordings or casting.visit
    challenges: list[int] = []
    while (prompt := dialog.prompt) is not None:
        turn, question = len(dialog.turns), prompt.question if isinstance(prompt, Ask) else None
        if not (pooled if question else casting.visit).has_speech(turn):
            dialog.take(Evidence(Doubt.NO_SPEECH, None))
            continue
        rates = policy.checks[question.kind if question else CHALLENGE]
        verdict: Verdict = True
        if casting.part == OWNER and misheard:
            verdict = _heard_from_owner(rates, random)
        elif question and casting.part in (Rival.STRANGER, Rival.SOUND_ALIKE):
            verdict = random.random() < profile.guessed[question.id] + rates.false_match
        if verdict is True and question is None:
            challenges.append(turn)
        voice = VoiceEvidence(
            pooled.ratio(range(turn + 1), casting.claimed),
            casting.visit.ratio(challenges, casting.claimed),
        )
        dialog.take(Evidence(verdict, voice))
    return dialog


def _offered(ids: Sequence[str], random: Random) -> Iterator[str]:
    skipped = {id for id in ids if random.random() < _SKIPPED}
    yield from sorted(ids, key=skipped.__contains__)


def _heard_from_owner(rates: CheckRates, random: Random) -> Verdict:
    draw = random.random()
    return Doubt.NO_ANSWER if draw < rates.unclear else draw >= rates.unclear + rates.missed
