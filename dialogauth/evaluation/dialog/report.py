"""Error rates and lengths of whole logins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.answers.bank import Bank
from dialogauth.dialog.fusion import MOST_ANSWERS
from dialogauth.domain.decision import CHALLENGE, CheckRates, Policy, Rival
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Outcome
from dialogauth.domain.progress import track
from dialogauth.domain.questions import Kind
from dialogauth.domain.settings import Order
from dialogauth.evaluation.dialog.sessions import LoginSession
from dialogauth.evaluation.dialog.simulated_speakers import (
    OWNER,
    Persona,
    PlannedLogin,
    after_overhearing,
    plan_logins,
    simulate,
    simulated_profiles,
)
from dialogauth.evaluation.manifest import ALL
from dialogauth.evaluation.metrics import Estimate, Flags, mean_estimate
from dialogauth.evaluation.trials import pooled_runs

_OVERHEARD = (1, 3, 10)
_CLONES = 2000


@dataclass(frozen=True)
class Figures:
    dialogs: int
    errors: Estimate
    """The share of owners who are rejected, or of a rival who is accepted."""
    answers: Estimate
    """The mean number given, counting those that were asked again."""


BySet = Mapping[str, Mapping[Persona, Figures]]


@dataclass(frozen=True, eq=False)
class Logins:
    plans: Sequence[PlannedLogin]
    errors: Flags
    answers: NDArray[np.intp]

    def of_sets(self, sets: set[str]) -> Self:
        wanted = np.array([plan.session.set in sets for plan in self.plans], bool)
        plans = [plan for plan in self.plans if plan.session.set in sets]
        return type(self)(plans, self.errors[wanted], self.answers[wanted])

    def figures(self) -> Figures:
        who = [c.session.speaker for c in self.plans], [c.claimed for c in self.plans]
        errors, answers = mean_estimate(self.errors, *who), mean_estimate(self.answers, *who)
        return Figures(len(self.plans), errors, answers)


@dataclass(frozen=True)
class DialogReport:
    sets: BySet
    owner_lengths: Sequence[float]
    """The share of owners' logins that take 0, 1, 2... answers."""
    voice_alone: Figures
    """The owners' result if no answer were misheard."""
    fixed: Mapping[int, Estimate]
    """Owners rejected, by voice alone, in dialogs of a set length that let in as many insiders."""
    clones: Mapping[int, Estimate]
    """A perfect clone of the voice accepted, by the number of logins that it has overheard."""

    def as_json(self) -> dict[str, object]:
        """Rates are in percent."""
        return {
            "overheard": {n: _json("clone_accepted", rate, 100) for n, rate in self.clones.items()},
            **sets_json(self.sets),
            "voice_alone": _personas_json({OWNER: self.voice_alone}),
            "fixed": {n: _json("owner_rejected", rate, 100) for n, rate in self.fixed.items()},
        }


def simulate_logins(
    personas: Sequence[Persona],
    sessions: Sequence[LoginSession],
    bank: Bank,
    policies: Mapping[str, Policy],
    order: Order,
    errors: Mapping[str, CheckRates] | None = None,
) -> dict[Persona, Logins]:
    """`policies` holds the one that each speaker is judged by, so that they can be held out.

    The answer check errs at the rates in `errors`, or else at those that the policy assumes.
    """
    profiles = simulated_profiles(bank, policies[sessions[0].speaker])

    def logins(persona: Persona) -> Logins:
        plans, wrong, answers = plan_logins(persona, sessions), [], []
        for plan in track(plans, f"Simulating the {persona}"):
            dialog = simulate(plan, profiles, policies[plan.session.speaker], order, errors)
            wrong.append((dialog.outcome is Outcome.ACCEPT) != (persona == OWNER))
            answers.append(len(dialog.course.attempts))
        return Logins(plans, np.array(wrong, bool), np.array(answers, np.intp))

    return {persona: logins(persona) for persona in personas}


def by_set(played: Mapping[Persona, Logins], sessions: Sequence[LoginSession]) -> BySet:
    groups = {session.set: {session.set} for session in sessions} | {ALL: pooled_runs(sessions)}
    sets = {}
    for name, members in groups.items():
        personas = {persona: each.of_sets(members) for persona, each in played.items()}
        if all(each.plans for each in personas.values()):
            sets[name] = {persona: each.figures() for persona, each in personas.items()}
    if ALL not in sets:
        raise BadInput("Too few enrolled speakers have usable speech to play every part.")
    return sets


def evaluate_dialog(
    sessions: Sequence[LoginSession], bank: Bank, policies: Mapping[str, Policy], order: Order
) -> DialogReport:
    played = simulate_logins((OWNER, *Rival), sessions, bank, policies, order)
    sets, pooled = by_set(played, sessions), pooled_runs(sessions)
    flawless = dict.fromkeys([*Kind, CHALLENGE], CheckRates(0, 0, 0))
    never_misheard = simulate_logins([OWNER], sessions, bank, policies, order, flawless)[OWNER]
    owners, insiders = played[OWNER].of_sets(pooled), played[Rival.INSIDER].of_sets(pooled)
    return DialogReport(
        sets,
        (np.bincount(owners.answers) / len(owners.answers)).tolist(),
        never_misheard.of_sets(pooled).figures(),
        {count: _fixed(count, owners, insiders) for count in range(1, MOST_ANSWERS + 1)},
        _clones([s for s in sessions if s.set in pooled], bank, policies, order),
    )


def _clones(
    sessions: Sequence[LoginSession], bank: Bank, policies: Mapping[str, Policy], order: Order
) -> dict[int, Estimate]:
    profiles = simulated_profiles(bank, policies[sessions[0].speaker])
    plans = plan_logins(OWNER, sessions)[:_CLONES]
    accepted: dict[int, list[bool]] = {count: [] for count in _OVERHEARD}
    for plan in track(plans, "Simulating the clone"):
        policy = policies[plan.claimed]
        clones = [*islice(after_overhearing(plan, profiles, policy, order), max(_OVERHEARD))]
        for count, results in accepted.items():
            dialog = simulate(clones[count - 1], profiles, policy, order)
            results.append(dialog.outcome is Outcome.ACCEPT)
    speakers = [plan.claimed for plan in plans]
    return {count: mean_estimate(results, speakers) for count, results in accepted.items()}


def sets_json(sets: BySet) -> dict[str, object]:
    """Rates are in percent."""
    by_name = {name: _personas_json(personas) for name, personas in sets.items()}
    return {**by_name[ALL], "sets": by_name}


def _fixed(answers: int, owners: Logins, insiders: Logins) -> Estimate:
    def llrs(logins: Logins) -> NDArray[np.float64]:
        return np.array([c.session.llr(range(answers), c.claimed) for c in logins.plans])

    ranked = np.sort(llrs(insiders))[::-1]
    threshold = ranked[min(int(insiders.errors.sum()), len(ranked) - 1)]
    return mean_estimate(llrs(owners) <= threshold, [c.claimed for c in owners.plans])


def _personas_json(personas: Mapping[Persona, Figures]) -> dict[str, object]:
    keys: dict[str, object] = {}
    for persona, figures in personas.items():
        name = persona.replace("-", "_")
        keys |= _json(
            f"{name}_{'rejected' if persona == OWNER else 'accepted'}", figures.errors, 100
        )
        keys |= _json(f"{name}_answers", figures.answers, 1) | {f"{name}_logins": figures.dialogs}
    return keys


def _json(key: str, estimate: Estimate, scale: int) -> dict[str, object]:
    value, *interval = (round(scale * each, 3) for each in estimate)
    return {key: value, f"{key}_interval": interval}
