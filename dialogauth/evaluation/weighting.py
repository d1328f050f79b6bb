"""Fitting the rivals' weights on whole dialogs, since every further look adds errors."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import exp, log

import numpy as np

from dialogauth.answers.bank import Bank
from dialogauth.domain.decision import LIMITS, Policy, Rival
from dialogauth.domain.evidence import Outcome, Probability
from dialogauth.domain.progress import track
from dialogauth.domain.settings import Level
from dialogauth.evaluation.actors import Casting, MadeUpProfile, cast, made_up_profiles, play
from dialogauth.evaluation.calibrating import engine_of, held_out_calibrations
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.trials import Bench, pooled_sets
from dialogauth.evaluation.visits import Visit, visits
from dialogauth.service.home import Home
from dialogauth.service.policies import Weights, load_policy, make_policy
from dialogauth.voice.engine import Observation, Voiceprint

_SHARE_OF_LIMIT = 0.4
"""The rate that is aimed at, as a share of the limit: other people's voices will differ."""
_LEAST_LOG_WEIGHT = {Rival.INSIDER: -3.3, Rival.REPLAYER: -4.8}
"""However few impostors score well, a voice must still be a good deal likelier the owner's."""
_BISECTIONS = 7


class Weighting:
    """Finds, once, the weight that would just stop each impostor; any subset then gives a fit.

    The sound-alike and the stranger keep a weight of 1. That bounds their rates for any profile
    (Ville's inequality), where a fit would hold only for answers as common as the bank supposes.
    """

    def __init__(self, visits: Sequence[Visit], bank: Bank, level: Level) -> None:
        sets = pooled_sets(visit.set for visit in visits)
        visits = [visit for visit in visits if visit.set in sets]
        self._level = level
        self._castings = {rival: cast(rival, visits) for rival in _LEAST_LOG_WEIGHT}
        self.voice_cap = log(max(len(self._castings[Rival.INSIDER]), 1))
        least = {rival: exp(value) for rival, value in _LEAST_LOG_WEIGHT.items()}
        lenient = make_policy(level, dict.fromkeys(Rival, 1.0) | least, self.voice_cap)
        profiles = made_up_profiles(bank, lenient)
        self._stopping = {
            rival: np.array(
                [
                    _stopping_log_weight(rival, casting, profiles, lenient)
                    for casting in track(castings, f"Weighing the {rival} ({level})")
                ]
            )
            for rival, castings in self._castings.items()
        }

    def weights(self, without: Collection[str] = ()) -> dict[Rival, float]:
        """Fit to every dialog in which none of these speakers takes part."""
        fitted = {rival: self._weight(rival, without) for rival in self._castings}
        return dict.fromkeys(Rival, 1.0) | fitted

    def _weight(self, rival: Rival, without: Collection[str]) -> float:
        castings, limits = self._castings[rival], LIMITS[self._level]
        seen = [c.visit.speaker not in without and c.claimed not in without for c in castings]
        stopping = self._stopping[rival][np.array(seen, bool)]
        sets = np.array([casting.visit.set for casting in castings])[np.array(seen, bool)]
        aim = _SHARE_OF_LIMIT * limits[rival]
        needs = [_LEAST_LOG_WEIGHT[rival], _letting_in(aim, stopping)]
        # No one set, such as people who share a microphone, may pass the limit itself.
        needs += [_letting_in(limits[rival], stopping[sets == name]) for name in set(sets)]
        if aim * len(stopping) < 1:
            # Too few dialogs to show so low a rate, so trust the calibration's own bound.
            needs.append(log(limits[Rival.INSIDER] / limits[rival]))
        return round(exp(max(needs)), 4)


def fit_weights(visits: Sequence[Visit], bank: Bank) -> Weights:
    fits: Mapping[Level, Weighting] = {level: Weighting(visits, bank, level) for level in Level}
    cap = round(fits[Level.STANDARD].voice_cap, 2)
    return Weights(cap, {level: fit.weights() for level, fit in fits.items()})


def as_installed(
    bench: Bench[Voiceprint, Observation], home: Home, level: Level
) -> tuple[list[Visit], dict[str, Policy]]:
    """Give visits and each speaker's policy, from the calibration and weights in use."""
    engine = engine_of(bench)
    found = visits(bench, lambda _: engine.calibration)
    policy = load_policy(home, engine.name, level)
    return found, {visit.speaker: policy for visit in found}


def held_out(
    bench: Bench[Voiceprint, Observation], bank: Bank, level: Level
) -> tuple[list[Visit], dict[str, Policy]]:
    """Give visits and each speaker's policy, from fits that left the speaker's fold out."""
    calibrations = held_out_calibrations(bench)
    found = visits(bench, calibrations.__getitem__)
    weighting, policies = Weighting(found, bank, level), dict[str, Policy]()
    for speaker, calibration in calibrations.items():
        if speaker not in policies:
            fold = {name for name, other in calibrations.items() if other is calibration}
            policy = make_policy(level, weighting.weights(without=fold), weighting.voice_cap)
            policies |= dict.fromkeys(fold, policy)
    return found, policies


def _letting_in(rate: Probability, stopping: Floats) -> float:
    """The least log weight that lets in no more than this share of dialogs."""
    ranked = np.sort(stopping)[::-1]
    return float(ranked[int(rate * len(ranked))]) if len(ranked) else -np.inf


def _stopping_log_weight(
    rival: Rival, casting: Casting, profiles: Sequence[MadeUpProfile], lenient: Policy
) -> float:
    """The other rival's weight stays at its least, so that each limit holds by itself."""

    def accepted(log_weight: float) -> bool:
        policy = replace(lenient, weights={**lenient.weights, rival: exp(log_weight)})
        return play(casting, profiles, policy).outcome is Outcome.ACCEPT

    low, high = _LEAST_LOG_WEIGHT[rival], lenient.voice_cap - lenient.accept_at
    if not accepted(low):
        return low
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if accepted(middle) else (low, middle)
    return high
