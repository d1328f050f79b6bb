"""Fitting the rivals' weights on whole dialogs, since each further turn adds false accepts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from math import exp, log
from typing import NamedTuple

import numpy as np

from dialogauth.answers.bank import Bank
from dialogauth.domain.decision import LIMITS, Policy, Rival
from dialogauth.domain.evidence import Outcome, Probability
from dialogauth.domain.progress import track
from dialogauth.domain.settings import Level
from dialogauth.evaluation.dialog.sessions import LoginSession, login_sessions
from dialogauth.evaluation.dialog.simulated_speakers import (
    PlannedLogin,
    SimulatedProfile,
    plan_logins,
    simulate,
    simulated_profiles,
)
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.training.calibration import CalibrationTrials
from dialogauth.evaluation.trials import pooled_runs
from dialogauth.service.home import Home
from dialogauth.service.policy import LEAST_WEIGHTS, Weights, load_policy, make_policy
from dialogauth.voice.calibration import Calibration
from dialogauth.voice.engine import Engine

_SHARE_OF_LIMIT = 0.4
"""The target rate, as a share of the limit: a margin for voices outside the corpus."""
_LEAST_LOG_WEIGHT = {
    rival: round(log(LEAST_WEIGHTS[rival]), 1) for rival in (Rival.INSIDER, Rival.REPLAYER)
}
"""Of the rivals whose weights are fitted."""
_BISECTIONS = 7


class Weighting:
    """Finds, once, the weight that would just stop each impostor; any subset then gives a fit."""

    def __init__(self, sessions: Sequence[LoginSession], bank: Bank, level: Level) -> None:
        sets = pooled_runs(sessions)
        sessions = [session for session in sessions if session.set in sets]
        self._level = level
        self._plans = {rival: plan_logins(rival, sessions) for rival in _LEAST_LOG_WEIGHT}
        self.voice_cap = log(max(len(self._plans[Rival.INSIDER]), 1))
        lenient = make_policy(level, {}, self.voice_cap)
        profiles = simulated_profiles(bank, lenient)
        self._stopping = {
            rival: np.array(
                [
                    _stopping_log_weight(rival, plan, profiles, lenient)
                    for plan in track(plans, f"Fitting the {rival} ({level})")
                ]
            )
            for rival, plans in self._plans.items()
        }

    def weights(self, without: Collection[str] = ()) -> dict[Rival, float]:
        """Fit to every dialog in which none of these speakers takes part."""
        fitted = {rival: self._weight(rival, without) for rival in self._plans}
        return {rival: weight for rival, weight in fitted.items() if weight > LEAST_WEIGHTS[rival]}

    def _weight(self, rival: Rival, without: Collection[str]) -> float:
        plans, limits = self._plans[rival], LIMITS[self._level]
        seen = [c.session.speaker not in without and c.claimed not in without for c in plans]
        stopping = self._stopping[rival][np.array(seen, bool)]
        sets = np.array([plan.session.set for plan in plans])[np.array(seen, bool)]
        aim = _SHARE_OF_LIMIT * limits[rival]
        needs = [_LEAST_LOG_WEIGHT[rival], _letting_in(aim, stopping)]
        # No one set, such as people who share a microphone, may pass the limit itself.
        needs += [_letting_in(limits[rival], stopping[sets == name]) for name in set(sets)]
        if aim * len(stopping) < 1:
            # Too few dialogs to show so low a rate, so trust the calibration's own bound.
            needs.append(log(limits[Rival.INSIDER] / limits[rival]))
        return round(exp(max(needs)), 4)


def fit_weights(sessions: Sequence[LoginSession], bank: Bank) -> Weights:
    fits: Mapping[Level, Weighting] = {level: Weighting(sessions, bank, level) for level in Level}
    cap = round(fits[Level.STANDARD].voice_cap, 2)
    return Weights(cap, {level: fit.weights() for level, fit in fits.items()})


class Decision(NamedTuple):
    """The calibration and the policy that each speaker is judged by."""

    calibration_of: Callable[[str], Calibration]
    policy_of: Callable[[str], Policy]


def as_installed(engine: Engine, home: Home, level: Level) -> Decision:
    policy = load_policy(home, engine.name, level)
    return Decision(lambda _: engine.calibration, lambda _: policy)


def held_out(trials: CalibrationTrials, bank: Bank, level: Level) -> Decision:
    """By fits that left out the speaker's fold."""
    calibrations = trials.held_out
    sessions = login_sessions(trials.corpus, calibrations.__getitem__)
    weighting, policies = Weighting(sessions, bank, level), dict[str, Policy]()
    for fold in trials.folds():
        policy = make_policy(level, weighting.weights(without=fold), weighting.voice_cap)
        policies |= dict.fromkeys(fold, policy)
    return Decision(calibrations.__getitem__, policies.__getitem__)


def _letting_in(rate: Probability, stopping: Floats) -> float:
    """The least log weight that lets in no more than this share of dialogs."""
    ranked = np.sort(stopping)[::-1]
    return float(ranked[int(rate * len(ranked))]) if len(ranked) else -np.inf


def _stopping_log_weight(
    rival: Rival, plan: PlannedLogin, profiles: Sequence[SimulatedProfile], lenient: Policy
) -> float:
    """The other rival's weight stays at its least, so that each limit holds by itself."""

    def accepted(log_weight: float) -> bool:
        policy = replace(lenient, weights={**lenient.weights, rival: exp(log_weight)})
        return simulate(plan, profiles, policy).outcome is Outcome.ACCEPT

    low, high = _LEAST_LOG_WEIGHT[rival], lenient.voice_cap - lenient.accept_at
    if not accepted(low):
        return low
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if accepted(middle) else (low, middle)
    return high
