"""Playing the owner and each rival against the real login dialog.

The voices are real. A corpus holds no profile answers, so those are drawn from the bank's
estimates, and what the check makes of them is drawn at its measured rates.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from statistics import fmean
from typing import Literal

from dialogauth.answers.bank import Bank
from dialogauth.dialog.course import Course
from dialogauth.dialog.enrolment import WANTED_QUESTIONS
from dialogauth.dialog.fusion import RatedQuestion, could_pass, rate_question
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.decision import CHALLENGE, CheckRates, Past, Policy, Rival
from dialogauth.domain.evidence import (
    MATCH,
    Doubt,
    Evidence,
    Outcome,
    Probability,
    Verdict,
    unclear,
)
from dialogauth.domain.questions import Ask, Request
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
    odds: Mapping[str, Probability]
    """The same as a guesser sees it, over everybody."""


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
    overheard: frozenset[str] = frozenset()
    """The questions whose answers a guesser knows."""
    past: Past = field(default_factory=Past)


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
    odds = {id: max(each.shares.values(), default=each.tail) for id, each in likely.items()}
    offered = sorted(bank.questions, key=lambda id: bank.questions[id].colleagues_know)
    for _ in range(_PROFILES):
        questions: list[RatedQuestion] = []
        guessed: dict[str, Probability] = {}
        for id in _offered(offered, random):
            if len(questions) >= WANTED_QUESTIONS and could_pass(questions, policy):
                break
            shares, tail = list(likely[id].shares.values()), likely[id].tail
            (rank,) = random.choices(range(len(shares) + 1), [*shares, max(0, 1 - sum(shares))])
            questions.append(rate_question(bank.questions[id], [*shares, tail][rank], policy))
            guessed[id] = float(rank == 0) if shares else tail
        profiles.append(SimulatedProfile(questions, guessed, odds))
    return profiles


def simulate(
    plan: PlannedLogin,
    profiles: Sequence[SimulatedProfile],
    policy: Policy,
    order: Order = Order.RANDOM,
    errors: Mapping[str, CheckRates] | None = None,
) -> LoginDialog:
    """Run one login to its end. Only an owner is ever misheard."""
    random = Random(plan.seed)
    profile = random.choice(profiles)
    dialog = LoginDialog(profile.questions, policy, order, Course(plan.past), random=random)
    # A replayer is granted the owner's pooled voice, as long recordings would drown their own.
    pooled = plan.recordings or plan.session
    pool = VoicePool[int](
        partial(pooled.llr, claimed=plan.claimed),
        partial(plan.session.borrowed, claimed=plan.claimed),
        partial(plan.session.llr, claimed=plan.claimed),
    )
    while (prompt := dialog.prompt) is not None:
        turn = len(dialog.course.attempts)
        question = prompt.question if isinstance(prompt, Ask) else None
        guesses = plan.persona in (Rival.STRANGER, Rival.SOUND_ALIKE)
        if question and guesses and _would_change(dialog, question.id, plan, profile):
            dialog.honour(Request.ANOTHER)
            continue
        if not (pooled if question else plan.session).has_speech(turn):
            dialog.update(Evidence(unclear(Doubt.NO_SPEECH), None))
            continue
        rates, verdict = (errors or policy.checks)[question.kind if question else CHALLENGE], MATCH
        if plan.persona == OWNER:
            verdict = _heard_from_owner(rates, random)
        elif question and guesses and question.id not in plan.overheard:
            chance = profile.guessed[question.id] + rates.false_match
            verdict = Verdict.of(right=random.random() < chance)
        dialog.update(Evidence(verdict, pool.add(turn, prompt, verdict)))
    return dialog


def after_overhearing(
    plan: PlannedLogin, profiles: Sequence[SimulatedProfile], policy: Policy, order: Order
) -> Iterator[PlannedLogin]:
    """A perfect clone's login after each further one of the owner's, all of which it has heard."""
    # A plan's seed chooses its profile, so each login gets that one alone.
    profile, clone = [Random(plan.seed).choice(profiles)], replace(plan, persona=Rival.SOUND_ALIKE)
    seeds = Random(plan.seed)
    while True:
        owner = replace(plan, seed=seeds.getrandbits(32), past=clone.past)
        dialog = simulate(owner, profile, policy, order)
        asked = tuple(dialog.course.answers)
        accepted = dialog.outcome is Outcome.ACCEPT
        past = Past(last_asked=asked) if accepted else replace(clone.past, pinned=asked)
        clone = replace(clone, overheard=clone.overheard | {*asked}, past=past)
        yield clone


def _would_change(
    dialog: LoginDialog, question_id: str, plan: PlannedLogin, profile: SimulatedProfile
) -> bool:
    """A guesser asks for another question at the first that is worse than a draw of the rest."""
    if any(turn.request for turn in dialog.turns):
        return False
    rest = (id for id in profile.guessed if id not in dialog.course.answers)
    odds = {id: 1 if id in plan.overheard else profile.odds[id] for id in rest}
    return question_id in odds and odds[question_id] < fmean(odds.values())


def _offered(ids: Sequence[str], random: Random) -> Iterator[str]:
    skipped = {id for id in ids if random.random() < _SKIPPED}
    yield from sorted(ids, key=skipped.__contains__)


def _heard_from_owner(rates: CheckRates, random: Random) -> Verdict:
    draw = random.random()
    doubt = Doubt.NO_ANSWER if draw < rates.unclear else None
    return Verdict.of(right=draw >= rates.unclear + rates.missed, doubt=doubt)
