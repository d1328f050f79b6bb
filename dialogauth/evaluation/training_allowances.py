"""Measuring how much higher strangers score when they share a poor channel with the enrolment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from dialogauth.evaluation.channels import HARSH, Channel
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training_material import Sitting, seeded
from dialogauth.voice.acoustics import HARMS
from dialogauth.voice.calibration import Column, Columns, Comparisons
from dialogauth.voice.engine import Engine, Observation

_GROUP = 4
_ANSWERS = 3
_OWN_MEMBERS = 2
_QUANTILE = 0.95
_MARGIN = 1.25
"""Logins are decided further out in the tail than these few trials can show."""
# What the GMM, then the neural model, was seen to need where a rehearsal falls short: in a real
# seminar room, in the telephone band, and for the rounding of faint 16-bit samples.
_LEAST = ({"echo": 21, "narrow band": 3.5, "low level": 4}, {"narrow band": 0.26})


def rehearse(engine: Engine, sittings: Sequence[Sitting], channels: int) -> Comparisons:
    """In each of some channels, compare a few people of one kind with each other."""
    kinds: dict[tuple[str, str], dict[str, Sitting]] = defaultdict(dict)
    for sitting in sittings:
        if sitting.can_enrol and len(sitting.speeches) > _ANSWERS:
            kinds[sitting.kind][sitting.speaker] = sitting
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
        return np.vstack(rows)

    return np.vstack(on_all_cores(in_one_channel, range(channels), "Rehearsing poor channels"))


def _unknown(answers: Sequence[Observation]) -> Observation:
    """A background speaker is in the cohort, as nobody who logs in is. Take them out."""
    pooled = Observation.pool(answers)
    others = (np.sort(scores)[:-_OWN_MEMBERS] for scores in pooled.cohort_scores)
    return replace(pooled, cohort_scores=tuple(others))


def fit_allowances(strangers: Comparisons, score: int) -> tuple[float, ...]:
    """Regress the upper tail of one score on the shared harms: that is where false accepts lie."""
    columns = Columns.of(strangers)
    scores, formed = columns.scores[:, score], columns.formed[:, [score]]
    causes, scale = np.hstack([formed**0, formed, formed * columns.shared]), scores.std()

    def loss(coefficients: Column) -> tuple[float, Column]:
        errors = scores / scale - causes @ coefficients
        slopes = _QUANTILE - (errors < 0)
        return slopes @ errors, -slopes @ causes

    bounds = [(None, None)] * 2 + [(0, None)] * columns.shared.shape[1]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    least = [_LEAST[score].get(harm, 0) for harm in HARMS]
    allowances = np.maximum(_MARGIN * scale * best[2:], least)
    return tuple(np.round(allowances, 4).tolist())
