"""Fitting an engine's calibration to a manifest's trials."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from dialogauth.evaluation.trials import ANSWER_COUNTS, Bench, runs
from dialogauth.voice.calibration import Calibration
from dialogauth.voice.engine import Engine, Observation, Voiceprint

FOLDS = 5


def held_out_calibrations(bench: Bench[Voiceprint, Observation]) -> dict[str, Calibration]:
    """Give each speaker a calibration fitted without any trial of theirs, or of their fold."""
    assert isinstance(bench.scorer, Engine)
    rows, pairs = [], []
    for run in (run for count in ANSWER_COUNTS for run in runs(bench.clips, count)):
        answers = [bench.observations[clip] for clip in run.clips if clip in bench.observations]
        claimed = [name for name in run.claimed if name in bench.models]
        if answers and claimed:
            rows.append(bench.scorer.compare([bench.models[name] for name in claimed], answers))
            pairs += [(run.speaker, name) for name in claimed]
    comparisons, people = np.vstack(rows), np.array(pairs)
    names = sorted({clip.speaker for clip in bench.clips})
    calibrations = {}
    for fold in (names[first::FOLDS] for first in range(FOLDS)):
        seen = ~np.isin(people, fold).any(axis=1)
        model = LogisticRegression(class_weight="balanced", C=100, max_iter=500)
        model.fit(comparisons[seen], people[seen, 0] == people[seen, 1])
        fitted = Calibration(tuple(model.coef_[0].tolist()), float(model.intercept_[0]))
        calibrations |= dict.fromkeys(fold, fitted)
    return calibrations
