"""Playing the owner and each rival against the real login dialog.

The voices are real. A corpus holds no profile answers, so those are drawn from the bank's
estimates, and what the check makes of them is drawn at its measured rates.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Literal

from dialogauth.answers.bank import Bank
from dialogauth.dialog.enrolment import WANTED_QUESTIONS
from dialogauth.dialog.fusion import RatedQuestion, could_pass, rate_question
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.decision import CHALLENGE, CheckRates, Policy, Rival
from dialogauth.domain.evidence import (
    MATCH,
    Doubt,
    Evidence,
    Probability,
    Verdict,
    unclear,
)
from dialogauth.domain.questions import Ask
from dialogauth.domain.settings import Order
from dialogauth.evaluation.dialog.sessions import LoginSession

Persona = Rival | Literal["owner"]
OWNER: Persona = "owner"
_SKIPPED: Probability = 0.5
_PROFILES = 500
_OWNER_REPEATS = 5
_SOUND_ALIKE_REPEATS = 10


@dataclass(frozen=True)
class SimulatedProfile:
    questions: Sequence[RatedQuestion]
    guessed: Mapping[str, Probability]
    """By question, the chance that the likeliest guess is this person's answer."""


@dataclass(frozen=True)
class PlannedLogin:
    """One login to play."""

    persona: Persona
    session: LoginSession
    """The person at the microphone."""
    claimed: str
    seed: int
    recordings: LoginSession | None = None
    """What a replayer plays in answer to profile questions."""


def plan_logins(persona: Persona, sessions: Sequence[LoginSession]) -> list[PlannedLogin]:
    own = [session for session in sessions if session.speaker in session.claimed]
    if persona in (OWNER, Rival.SOUND_ALIKE):
        repeated = own * (_OWNER_REPEATS if persona == OWNER else _SOUND_ALIKE_REPEATS)
        return [
            PlannedLogin(persona, session, session.speaker, seed)
            for seed, session in enumerate(repeated)
        ]
    pairs = [
        (session, name)
        for session in sessions
        for name in session.claimed
        if name != session.speaker
    ]
    if persona is not Rival.REPLAYER:
        return [
            PlannedLogin(persona, session, name, seed) for seed, (session, name) in enumerate(pairs)
        ]
    stolen = defaultdict(list)
    for session in own:
        stolen[session.speaker].append(session)
    return [
        PlannedLogin(persona, session, name, seed, stolen[name][seed % len(stolen[name])])
        for seed, (session, name) in enumerate(pairs)
        if name in stolen
    ]


def simulated_profiles(bank: Bank, policy: Policy) -> list[SimulatedProfile]:
    """Enrol people who skip half of the questions offered, and answer as the bank expects."""
    random, profiles = Random(0), []
    likely = {id: bank.likely_answers(id) for id in bank.questions}
    for _ in range(_PROFILES):
        questions: list[RatedQuestion] = []
        guessed: dict[str, Probability] = {}
        for id in _offered(list(bank.questions), random):
            if len(questions) >= WANTED_QUESTIONS and could_pass(questions, policy):
                break
            shares, tail = list(likely[id].shares.values()), likely[id].tail
            (rank,) = random.choices(range(len(shares) + 1), [*shares, max(0, 1 - sum(shares))])
            questions.append(rate_question(bank.questions[id], [*shares, tail][rank], policy))
            guessed[id] = float(rank == 0) if shares else tail
        profiles.append(SimulatedProfile(questions, guessed))
    return profiles


def simulate(
    plan: PlannedLogin,
    profiles: Sequence[SimulatedProfile],
    policy: Policy,
    order: Order = Order.ADAPTIVE,
    errors: Mapping[str, CheckRates] | None = None,
) -> LoginDialog:
    """Run one login to its end. Only an owner is ever misheard."""
    random = Random(plan.seed)
    profile = random.choice(profiles)
    dialog = LoginDialog(profile.questions, policy, order, random=random)
    # A replayer is granted the owner's pooled voice, as long recordings would drown their own.
    pooled = plan.recordings or plan.session
    pool = VoicePool[int](
        partial(pooled.llr, claimed=plan.claimed), partial(plan.session.llr, claimed=plan.claimed)
    )
    while (prompt := dialog.prompt) is not None:
        turn, question = len(dialog.turns), prompt.question if isinstance(prompt, Ask) else None
        if not (pooled if question else plan.session).has_speech(turn):
            dialog.update(Evidence(unclear(Doubt.NO_SPEECH), None))
            continue
        rates, verdict = (errors or policy.checks)[question.kind if question else CHALLENGE], MATCH
        if plan.persona == OWNER:
            verdict = _heard_from_owner(rates, random)
        elif question and plan.persona in (Rival.STRANGER, Rival.SOUND_ALIKE):
            chance = profile.guessed[question.id] + rates.false_match
            verdict = Verdict.of(right=random.random() < chance)
        dialog.update(Evidence(verdict, pool.add(turn, prompt, verdict)))
    return dialog


def _offered(ids: Sequence[str], random: Random) -> Iterator[str]:
    skipped = {id for id in ids if random.random() < _SKIPPED}
    yield from sorted(ids, key=skipped.__contains__)


def _heard_from_owner(rates: CheckRates, random: Random) -> Verdict:
    draw = random.random()
    doubt = Doubt.NO_ANSWER if draw < rates.unclear else None
    return Verdict.of(right=draw >= rates.unclear + rates.missed, doubt=doubt)
