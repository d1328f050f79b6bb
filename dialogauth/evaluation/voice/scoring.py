"""Scoring a manifest's trials with an engine, or with one of the papers' systems."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import EngineName
from dialogauth.evaluation.baselines.systems import SYSTEMS, PaperCorpus
from dialogauth.evaluation.manifest import Clip
from dialogauth.evaluation.training.calibration import CalibrationTrials, trials_under
from dialogauth.evaluation.trials import ANSWER_COUNTS, PreparedCorpus, Trials, read_speech
from dialogauth.service.engines import open_engine
from dialogauth.service.home import Home


class Scored(NamedTuple):
    by_answers: dict[int, Trials]
    unusable: list[str]
    """The clips that hold no usable speech."""


def score_system(
    home: Home,
    clips: Sequence[Clip],
    system: str,
    variations: Mapping[str, Any],
    *,
    cross_validate: bool,
) -> Scored:
    """`variations` changes fields of a `PaperSystem`."""
    unusable: list[str] = []

    def read(clip: Clip) -> Speech | None:
        if not (speech := read_speech(clip)):
            unusable.append(clip.name)
        return speech

    if system in SYSTEMS:
        trials = PaperCorpus.prepare(clips, replace(SYSTEMS[system], **variations), read).trials
    elif variations:
        raise BadInput(f"--{min(variations)} is for the papers' systems. Name one with --system.")
    else:
        corpus = PreparedCorpus.prepare(clips, open_engine(home, cast(EngineName, system)), read)
        trials = corpus.trials
        if cross_validate:
            (fitting,) = CalibrationTrials.to_validate(corpus, [corpus.engine])
            trials = partial(trials_under, corpus, fitting.held_out)
    return Scored({answers: trials(answers) for answers in ANSWER_COUNTS}, unusable)
