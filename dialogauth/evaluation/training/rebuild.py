"""Rebuilding everything that the voice engines ship with, from background speakers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import EngineName
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.allowances import fit_allowances, impostor_trials
from dialogauth.evaluation.training.augmentation import MILD, Channel
from dialogauth.evaluation.training.check_rates import measure_check_rates
from dialogauth.evaluation.training.material import BackgroundSession, read_background, seeded
from dialogauth.evaluation.training.refit import save_fit
from dialogauth.evaluation.training.ubm import (
    augment_sessions,
    fit_nap,
    train_extractor,
    train_view,
)
from dialogauth.evaluation.trials import PreparedCorpus, by_speaker, read_speech
from dialogauth.service.home import Home
from dialogauth.service.policy import SHIPPED_CHECK_RATES, SHIPPED_WEIGHTS, shipped_check_rates
from dialogauth.voice.calibration import Calibration, Term
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.engine import Engine, available_engine
from dialogauth.voice.gmm import Floats
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.neural_scorer import NeuralScorer
from dialogauth.voice.scorer import Scorer
from dialogauth.voice.trained import (
    BACKGROUND_FILE,
    CALIBRATION_FILE,
    EMBEDDING_FILE,
    SHIPPED,
    Background,
    EmbeddingSpace,
)
from dialogauth.voice.views import VIEWS

_SESSIONS_A_CHANNEL = {"gmm": 1.5, "gmm+neural": 6}
_EMBEDDING_DIRECTIONS = 40
_EMBEDDING_WHITENING = 0.35


def rebuild(
    manifests: Sequence[Path], clips: Sequence[Clip], home: Home, folder: Path
) -> list[EngineName]:
    """Train each engine whose model is at hand, and write their files once all is done."""
    if shared := by_speaker(clips, Role.BACKGROUND).keys() & by_speaker(clips, Role.TEST):
        raise BadInput(f"{min(shared)!r} has both background and test clips. Keep them apart.")
    embedder = None if available_engine(home.models) == "gmm" else Embedder(home.models)
    folder.mkdir(parents=True, exist_ok=True)
    sessions = read_background(clips)
    files = {BACKGROUND_FILE: train_background(sessions)}
    # Engines are made from the files, so that they are calibrated as they will be loaded.
    gmm = GmmScorer(Background.from_bytes(files[BACKGROUND_FILE]))
    engines = [_with_scorer(Engine({}, Calibration("", {})), "gmm", gmm, sessions)]
    if embedder:
        files[EMBEDDING_FILE] = train_embedding_space(sessions, embedder)
        neural = NeuralScorer(embedder, EmbeddingSpace.from_bytes(files[EMBEDDING_FILE]))
        engines.append(_with_scorer(engines[0], "neural", neural, sessions))
    speeches_of = cache(read_speech)
    corpora = [PreparedCorpus.prepare(clips, engine, speeches_of) for engine in engines]
    weights, rates = (
        path if folder.samefile(SHIPPED) else folder / path.name
        for path in (SHIPPED_WEIGHTS, SHIPPED_CHECK_RATES)
    )
    checks = measure_check_rates(manifests, home) or shipped_check_rates()
    rates.write_bytes(msgspec.json.format(msgspec.json.encode(checks)) + b"\n")
    (folder / CALIBRATION_FILE).unlink(missing_ok=True)
    for corpus in corpora:
        save_fit(corpus, home.bank, folder / CALIBRATION_FILE, weights)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    # These are for everybody who runs the package, unlike an installation's own files.
    for path in (folder / CALIBRATION_FILE, weights):
        path.chmod(0o644)
    return [engine.name for engine in engines]


def train_background(sessions: Sequence[BackgroundSession]) -> bytes:
    augmented = augment_sessions(sessions)
    extractors = {name: train_extractor(view, augmented) for name, view in VIEWS.items()}
    return Background(
        {name: train_view(each, augmented) for name, each in extractors.items()}
    ).to_bytes()


def train_embedding_space(sessions: Sequence[BackgroundSession], embedder: Embedder) -> bytes:
    """Fit the embeddings' mean, and the few dominant directions that whitening shrinks."""
    speeches = [session.speeches for session in sessions if session.can_enrol]

    def embed(seed: int) -> list[Floats]:
        random, (first, *_, last) = seeded(3, seed), speeches[seed]
        mild = Channel.draw(MILD, random).apply(last.samples, random)
        return [embedder.embed(first.samples), embedder.embed(mild)]

    embeddings = np.vstack(on_all_cores(embed, range(len(speeches)), "Embedding"))
    centre = embeddings.mean(axis=0)
    nap = fit_nap(embeddings - centre, _EMBEDDING_DIRECTIONS, _EMBEDDING_WHITENING)
    return EmbeddingSpace(centre, nap, embedder.probe).to_bytes()


def _with_scorer(
    base: Engine, name: str, scorer: Scorer, sessions: Sequence[BackgroundSession]
) -> Engine:
    """Add a scorer and fit its allowances. Its weight is left to the calibration."""
    engine = replace(base, scorers={**base.scorers, name: scorer})
    channels = round(sum(each.can_enrol for each in sessions) / _SESSIONS_A_CHANNEL[engine.name])
    term = Term(0, fit_allowances(impostor_trials(engine, sessions, channels), name))
    terms = base.calibration.terms | {name: term}
    return replace(engine, calibration=Calibration(engine.fingerprint, terms))
