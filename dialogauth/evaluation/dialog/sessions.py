"""A test speaker's answers in the order of one login, with their real voice LLRs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from dialogauth.domain.evidence import LLR
from dialogauth.evaluation.manifest import Clip
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.trials import PreparedCorpus, Run, sessions_of
from dialogauth.voice.calibration import Calibration

_MOST_TURNS = 8
_Pool = Callable[[frozenset[Clip]], Floats]


@dataclass(frozen=True, eq=False)
class LoginSession(Run):
    """Consecutive clips of one session. If they run out they repeat, adding no evidence."""

    silent: frozenset[Clip]
    pool: _Pool = field(repr=False)

    def has_speech(self, turn: int) -> bool:
        return self._clip(turn) not in self.silent

    def llr(self, turns: Iterable[int], claimed: str) -> LLR:
        clips = frozenset(map(self._clip, turns)) - self.silent
        return float(self.pool(clips)[self.claimed.index(claimed)]) if clips else 0.0

    def _clip(self, turn: int) -> Clip:
        return self.clips[turn % len(self.clips)]


def login_sessions(
    corpus: PreparedCorpus, calibration_of: Callable[[str], Calibration]
) -> list[LoginSession]:
    """Start one login session at each test clip."""
    found = []
    for recorded in sessions_of(corpus.clips):
        claimed = tuple(name for name in recorded.claimed if name in corpus.voiceprints)
        silent = frozenset(clip for clip in recorded.clips if clip not in corpus.observations)
        pool = _pooling(corpus, claimed, calibration_of(recorded.speaker))
        clips, length = recorded.clips, min(len(recorded.clips), _MOST_TURNS)
        for first in range(len(clips)):
            order = tuple(clips[(first + turn) % len(clips)] for turn in range(length))
            found.append(LoginSession(order, claimed, silent, pool))
    return found


def _pooling(
    corpus: PreparedCorpus,
    claimed: Sequence[str],
    calibration: Calibration,
) -> _Pool:
    """Score a set of clips against every claimed speaker, cached across dialogs."""
    engine, known = corpus.engine, dict[frozenset[Clip], Floats]()
    voiceprints = [corpus.voiceprints[name] for name in claimed]

    def pool(clips: frozenset[Clip]) -> Floats:
        if clips not in known:
            answers = [corpus.observations[clip] for clip in sorted(clips, key=lambda c: c.name)]
            known[clips] = np.asarray(calibration.llrs(engine.compare(voiceprints, answers)))
        return known[clips]

    return pool
