"""Measuring how much higher impostors score when they share a poor channel with the enrolment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.augmentation import HARSH, Channel
from dialogauth.evaluation.training.material import BackgroundSession, seeded
from dialogauth.voice.acoustics import DEGRADATIONS
from dialogauth.voice.calibration import Comparisons
from dialogauth.voice.engine import Engine, Observation
from dialogauth.voice.gmm_scorer import cohort_key
from dialogauth.voice.scorer import Column
from dialogauth.voice.views import VIEWS

_GROUP = 4
_ANSWERS = 3
_OWN_MEMBERS = 2
_QUANTILE = 0.95
_MARGIN = 1.25
"""Logins are decided further out in the tail than these few trials can show."""
_LEAST_ALLOWANCES = {
    "gmm": {"echo": 21, "narrow band": 3.5, "low level": 4},
    "neural": {"narrow band": 0.26},
}
"""Set by hand: a real room, the telephone band and faint 16-bit samples need more than the
simulated channels show."""


def impostor_trials(
    engine: Engine, sessions: Sequence[BackgroundSession], channels: int
) -> Comparisons:
    """In each of several simulated channels, score a few people of one set and gender pairwise."""
    kinds: dict[tuple[str, str], dict[str, BackgroundSession]] = defaultdict(dict)
    for session in sessions:
        if session.can_enrol and len(session.speeches) > _ANSWERS:
            kinds[session.group][session.speaker] = session
    peers = [list(kind.values()) for kind in kinds.values() if len(kind) > 1 for _ in kind]

    def in_one_channel(seed: int) -> Comparisons:
        random = seeded(2, seed)
        channel = Channel.draw(HARSH, random)
        kind = peers[random.integers(len(peers))]
        group = [kind[index] for index in random.permutation(len(kind))[:_GROUP]]
        heard = [each.through(channel, random).speeches for each in group]
        voiceprints = [engine.enrol(speeches[_ANSWERS:]) for speeches in heard]
        rows = []
        for index, speeches in enumerate(heard):
            others = voiceprints[:index] + voiceprints[index + 1 :]
            answers = [engine.observe(speech) for speech in speeches[:_ANSWERS]]
            rows += [engine.compare(others, [_unknown(answers[n:])]) for n in range(_ANSWERS)]
        return Comparisons.join(rows)

    return Comparisons.join(on_all_cores(in_one_channel, range(channels), "Simulating channels"))


def _unknown(answers: Sequence[Observation]) -> Observation:
    """Remove a background speaker from the cohort, since no real user is in it."""
    pooled = Observation.pool(answers)
    cohorts = {key: np.sort(pooled.vectors[key])[:-_OWN_MEMBERS] for key in map(cohort_key, VIEWS)}
    return replace(pooled, vectors={**pooled.vectors, **cohorts})


def fit_allowances(impostors: Comparisons, scorer: str) -> tuple[float, ...]:
    """Quantile regression of one score on the shared degradations, for its upper tail."""
    scores, reliability = impostors.scores[scorer], impostors.reliability[scorer][:, None]
    causes = np.hstack([reliability**0, reliability, reliability * impostors.shared])
    scale = scores.std()

    def loss(coefficients: Column) -> tuple[float, Column]:
        errors = scores / scale - causes @ coefficients
        slopes = _QUANTILE - (errors < 0)
        return slopes @ errors, -slopes @ causes

    bounds = [(None, None)] * 2 + [(0, None)] * impostors.shared.shape[1]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    least = [_LEAST_ALLOWANCES[scorer].get(degradation, 0) for degradation in DEGRADATIONS]
    allowances = np.maximum(_MARGIN * scale * best[2:], least)
    return tuple(np.round(allowances, 4).tolist())
