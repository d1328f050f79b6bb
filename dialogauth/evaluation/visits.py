"""A test speaker's answers in the order of one login, with their real voice ratios."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from dialogauth.domain.evidence import LogRatio
from dialogauth.evaluation.manifest import Clip
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.trials import Bench, Run, sittings
from dialogauth.voice.calibration import Calibration
from dialogauth.voice.engine import Engine, Observation, Voiceprint

_MOST_TURNS = 8
_Pool = Callable[[frozenset[Clip]], Floats]


@dataclass(frozen=True, eq=False)
class Visit(Run):
    """Consecutive clips of one sitting. If they run out they come round again, adding nothing."""

    silent: frozenset[Clip]
    pool: _Pool = field(repr=False)

    def has_speech(self, turn: int) -> bool:
        return self._clip(turn) not in self.silent

    def ratio(self, turns: Iterable[int], claimed: str) -> LogRatio:
        clips = frozenset(map(self._clip, turns)) - self.silent
        return float(self.pool(clips)[self.claimed.index(claimed)]) if clips else 0.0

    def _clip(self, turn: int) -> Clip:
        return self.clips[turn % len(self.clips)]


def visits(
    bench: Bench[Voiceprint, Observation], calibration_of: Callable[[str], Calibration]
) -> list[Visit]:
    """Start one visit at each test clip."""
    found = []
    for sitting in sittings(bench.clips):
        claimed = tuple(name for name in sitting.claimed if name in bench.models)
        silent = frozenset(clip for clip in sitting.clips if clip not in bench.observations)
        pool = _pooling(bench, claimed, calibration_of(sitting.speaker))
        clips, length = sitting.clips, min(len(sitting.clips), _MOST_TURNS)
        for first in range(len(clips)):
            order = tuple(clips[(first + turn) % len(clips)] for turn in range(length))
            found.append(Visit(order, claimed, silent, pool))
    return found


def _pooling(
    bench: Bench[Voiceprint, Observation], claimed: Sequence[str], calibration: Calibration
) -> _Pool:
    """Score a set of clips against all who are claimed, once, however many dialogs ask."""
    engine, known = bench.scorer, dict[frozenset[Clip], Floats]()
    assert isinstance(engine, Engine)
    voiceprints = [bench.models[name] for name in claimed]

    def pool(clips: frozenset[Clip]) -> Floats:
        if clips not in known:
            answers = [bench.observations[clip] for clip in sorted(clips, key=lambda c: c.name)]
            known[clips] = np.asarray(calibration.ratios(engine.compare(voiceprints, answers)))
        return known[clips]

    return pool
