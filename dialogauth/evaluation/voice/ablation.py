"""What each step of the engines buys: the equal error rate with that step left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np

from dialogauth.evaluation.formatting import percent
from dialogauth.evaluation.manifest import ALL, Clip
from dialogauth.evaluation.metrics import Estimate, eer, eer_change
from dialogauth.evaluation.training.calibration import (
    held_out_calibrations,
    trials_under,
)
from dialogauth.evaluation.training.material import read_background
from dialogauth.evaluation.training.ubm import (
    AugmentedSession,
    augment_sessions,
    train_extractor,
    train_view,
)
from dialogauth.evaluation.trials import ANSWER_COUNTS, PreparedCorpus, Trials, read_speech
from dialogauth.voice.calibration import Comparisons
from dialogauth.voice.engine import Engine, Observation, Voiceprint
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.neural_scorer import NeuralScorer
from dialogauth.voice.normalisation import ViewModel
from dialogauth.voice.scorer import Scorer
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import Background
from dialogauth.voice.views import VIEWS, Features, View

_WIDE_ALONE = "gmm, wide view alone"
_IMPOSTOR_SPREAD = 0.02
"""Brings a cosine to the scale of a normalised score, which the allowances are in."""


@dataclass(frozen=True)
class Step:
    """In percent, by number of answers."""

    eer: dict[int, float]
    change: dict[int, Estimate]
    """The change from the last complete system's row, on the same draws of speakers."""


def ablate(clips: Sequence[Clip], engine: Engine, gmm: Engine) -> dict[str, Step]:
    """`clips` holds trials and background clips. Every calibration is cross-validated."""
    steps, whole = {}, dict[int, Trials]()
    for name, corpus in _variants(clips, engine, gmm):
        calibrations = held_out_calibrations(corpus)
        trials = {n: trials_under(corpus, calibrations, n).by_set()[ALL] for n in ANSWER_COUNTS}
        whole = whole if ": " in name else trials
        steps[name] = Step(
            {n: 100 * eer(each.owners, each.impostors) for n, each in trials.items()},
            {
                n: percent(eer_change(whole[n].score, each.score, each.speaker, each.claimed))
                for n, each in trials.items()
            },
        )
    return steps


def _variants(
    clips: Sequence[Clip], engine: Engine, gmm: Engine
) -> Iterator[tuple[str, PreparedCorpus]]:
    sessions, speech_of = augment_sessions(read_background(clips)), cache(read_speech)
    scorer = gmm.scorers["gmm"]
    assert isinstance(scorer, GmmScorer)
    wide = scorer.background.views["wide"]

    def prepare(base: Engine, **scorers: Scorer) -> PreparedCorpus:
        changed = replace(base, scorers={**base.scorers, **scorers})
        return PreparedCorpus.prepare(clips, changed, speech_of)

    def alone(view: ViewModel) -> PreparedCorpus:
        return prepare(gmm, gmm=GmmScorer(Background(dict.fromkeys(VIEWS, view))))

    yield "gmm", (corpus := prepare(gmm))
    yield "gmm: no duration in the calibration", _altered(corpus, _same_duration)
    yield "gmm: no allowance for shared channels", _altered(corpus, _nothing_shared)
    yield _WIDE_ALONE, (corpus := alone(wide))
    yield f"{_WIDE_ALONE}: no cohort", _altered(corpus, _plain_gmm_cosine)
    for name, view in _retrained(wide, sessions):
        yield f"{_WIDE_ALONE}: {name}", alone(view)
    if isinstance(neural := engine.scorers.get("neural"), NeuralScorer):
        yield engine.name, (corpus := prepare(engine))
        yield f"{engine.name}: no GMM", _altered(corpus, _no_gmm)
        yield f"{engine.name}: no duration in the calibration", _altered(corpus, _same_duration)
        plain = prepare(engine, neural=_plain_cosine(neural))
        yield f"{engine.name}: no centring or whitening", plain


def _retrained(
    wide: ViewModel, sessions: Sequence[AugmentedSession]
) -> Iterator[tuple[str, ViewModel]]:
    extractor = wide.extractor
    single = train_extractor(_SingleFeatureView(**asdict(extractor.view)), sessions)
    yield "no separate alignment features", train_view(single, sessions)
    spreads = np.linalg.norm(np.linalg.inv(extractor.whiteners), axis=1, keepdims=True)
    diagonal = replace(extractor, whiteners=np.eye(spreads.shape[-1], dtype=np.float32) / spreads)
    yield "diagonal covariances", train_view(diagonal, sessions)
    yield "no NAP", train_view(extractor, sessions, strength=0)
    clean = [
        AugmentedSession(session.clean, [], session.harsh and session.clean) for session in sessions
    ]
    yield "no augmentation", train_view(train_extractor(extractor.view, clean), clean)


class _SingleFeatureView(View):
    """The usual GMM-UBM: one set of features does both jobs."""

    def features(self, spectra: Frames) -> Features:
        speaker_features = super().features(spectra).speaker_features
        return Features(speaker_features, speaker_features)


def _plain_cosine(neural: NeuralScorer) -> NeuralScorer:
    space = neural.space
    nap = replace(space.nap, removed=0 * space.nap.removed)
    return replace(neural, space=replace(space, centre=0 * space.centre, nap=nap))


def _plain_gmm_cosine(
    trials: Comparisons, voiceprints: Sequence[Voiceprint], pooled: Observation
) -> None:
    enrolled = np.array([each.vectors["wide"] for each in voiceprints])
    trials.scores["gmm"][:] = enrolled @ unit(pooled.vectors["wide"]) / _IMPOSTOR_SPREAD


def _same_duration(trials: Comparisons, *_: object) -> None:
    trials.seconds[:] = 5


def _nothing_shared(trials: Comparisons, *_: object) -> None:
    trials.shared[:] = 0


def _no_gmm(trials: Comparisons, *_: object) -> None:
    trials.scores["gmm"][:] = 0


def _altered(
    corpus: PreparedCorpus, alter: Callable[[Comparisons, Sequence[Voiceprint], Observation], None]
) -> PreparedCorpus:
    """Change the calibration's inputs, without reading the audio again."""

    class Altered(Engine):
        def compare(
            self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
        ) -> Comparisons:
            comparisons = super().compare(voiceprints, answers)
            alter(comparisons, voiceprints, Observation.pool(answers))
            return comparisons

    return replace(corpus, engine=Altered(corpus.engine.scorers, corpus.engine.calibration))
