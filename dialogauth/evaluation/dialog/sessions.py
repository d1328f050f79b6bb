"""A test speaker's answers in the order of one login, with their real voice LLRs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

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
    excess: Callable[[Clip], Floats] = field(repr=False)

    def has_speech(self, turn: int) -> bool:
        return self._clip(turn) not in self.silent

    def llr(self, turns: Iterable[int], claimed: str) -> LLR:
        clips = frozenset(map(self._clip, turns)) - self.silent
        return float(self.pool(clips)[self.claimed.index(claimed)]) if clips else 0.0

    def borrowed(self, turn: int, claimed: str) -> LLR:
        clip = self._clip(turn)
        return 0.0 if clip in self.silent else float(self.excess(clip)[self.claimed.index(claimed)])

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
        scores = _scoring(corpus, claimed, calibration_of(recorded.speaker))
        clips, length = recorded.clips, min(len(recorded.clips), _MOST_TURNS)
        for first in range(len(clips)):
            order = tuple(clips[(first + turn) % len(clips)] for turn in range(length))
            found.append(LoginSession(order, claimed, silent, *scores))
    return found


def _scoring(
    corpus: PreparedCorpus, claimed: Sequence[str], calibration: Calibration
) -> tuple[_Pool, Callable[[Clip], Floats]]:
    """Score clips against every claimed speaker, cached across dialogs."""
    engine = replace(corpus.engine, calibration=calibration)
    voiceprints = [corpus.voiceprints[name] for name in claimed]

    def pool(clips: frozenset[Clip]) -> Floats:
        answers = [corpus.observations[clip] for clip in sorted(clips, key=lambda c: c.name)]
        return engine.score(voiceprints, answers)

    return cache(pool), cache(lambda clip: engine.borrowed(voiceprints, corpus.observations[clip]))
