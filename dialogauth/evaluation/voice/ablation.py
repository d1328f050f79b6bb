"""What each step of the scorers buys: the equal error rate with that step left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np

from dialogauth.evaluation.formatting import percent
from dialogauth.evaluation.manifest import ALL, Clip
from dialogauth.evaluation.metrics import Estimate, eer, eer_change
from dialogauth.evaluation.training.material import read_background
from dialogauth.evaluation.training.ubm import (
    AugmentedSession,
    augment_sessions,
    train_extractor,
    train_view,
)
from dialogauth.evaluation.trials import ANSWER_COUNTS, PreparedCorpus, Trials, read_speech
from dialogauth.voice.calibration import UNTRAINED, Column
from dialogauth.voice.engine import Engine, Observation, Voiceprint
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.normalisation import ViewModel
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import Background
from dialogauth.voice.views import Features, View

_Score = Callable[[Engine, Sequence[Voiceprint], Sequence[Observation]], Column]


@dataclass(frozen=True)
class Step:
    """In percent, by number of answers."""

    eer: dict[int, float]
    change: dict[int, Estimate]
    """The change from the last complete system's row, on the same draws of speakers."""


def ablate(clips: Sequence[Clip], engine: Engine) -> dict[str, Step]:
    """`clips` holds trials and background clips. The scores are not calibrated."""
    steps, whole = {}, dict[int, Trials]()
    for name, corpus in _variants(clips, engine):
        trials = {n: corpus.trials(n).by_set()[ALL] for n in ANSWER_COUNTS}
        whole = whole if ": " in name else trials
        steps[name] = Step(
            {n: 100 * eer(each.owners, each.impostors) for n, each in trials.items()},
            {
                n: percent(eer_change(whole[n].score, each.score, each.speaker, each.claimed))
                for n, each in trials.items()
            },
        )
    return steps


def _variants(clips: Sequence[Clip], engine: Engine) -> Iterator[tuple[str, PreparedCorpus]]:
    speech_of, gmm = cache(read_speech), engine.scorers["gmm"]
    assert isinstance(gmm, GmmScorer)
    corpus = PreparedCorpus.prepare(clips, engine, speech_of)
    yield "GMM", _scored_by(corpus, _raw("wide"))
    yield "GMM: telephone band alone", _scored_by(corpus, _raw("narrow"))
    yield "GMM: transients masked", _scored_by(corpus, _raw("steady"))
    yield "GMM: no cohort", _scored_by(corpus, _cosine("wide"))
    views = gmm.background.views
    for name, wide in _retrained(views["wide"], augment_sessions(read_background(clips))):
        changed = Engine({"gmm": GmmScorer(Background({**views, "wide": wide}))}, UNTRAINED)
        prepared = PreparedCorpus.prepare(clips, changed, speech_of)
        yield f"GMM: {name}", _scored_by(prepared, _raw("wide"))
    if "neural" in engine.scorers:
        yield "CAM++", _scored_by(corpus, _raw("embedding"))
        yield "CAM++: no whitening", _scored_by(corpus, _cosine("embedding"))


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


def _raw(score: str) -> _Score:
    return lambda engine, voiceprints, answers: engine.compare(voiceprints, answers).scores[score]


def _cosine(vector: str) -> _Score:
    def score(_: Engine, prints: Sequence[Voiceprint], answers: Sequence[Observation]) -> Column:
        enrolled = unit(np.array([each.vectors[vector] for each in prints]))
        return np.asarray(enrolled @ unit(Observation.pool(answers).vectors[vector]), np.float64)

    return score


def _scored_by(corpus: PreparedCorpus, score_by: _Score) -> PreparedCorpus:
    """Score in another way, without reading the audio again."""

    class Altered(Engine):
        def score(
            self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
        ) -> Column:
            return score_by(self, voiceprints, answers)

    return replace(corpus, engine=Altered(corpus.engine.scorers, UNTRAINED))
