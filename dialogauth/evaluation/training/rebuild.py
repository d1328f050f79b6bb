"""Rebuilding everything that the voice engines ship with, from background speakers."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import EngineName
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.training.calibration import CalibrationTrials
from dialogauth.evaluation.training.check_rates import measure_check_rates
from dialogauth.evaluation.training.embedding_space import train_embedding_space
from dialogauth.evaluation.training.material import BackgroundSession, read_background
from dialogauth.evaluation.training.refit import fit_and_save_weights
from dialogauth.evaluation.training.ubm import augment_sessions, train_extractor, train_view
from dialogauth.evaluation.trials import PreparedCorpus, by_speaker
from dialogauth.service.home import Home
from dialogauth.service.policy import SHIPPED_CHECK_RATES, SHIPPED_WEIGHTS, shipped_check_rates
from dialogauth.voice.calibration import UNTRAINED
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.engine import Engine, available_engine
from dialogauth.voice.gmm_scorer import GmmScorer
from dialogauth.voice.neural_scorer import NeuralScorer
from dialogauth.voice.trained import (
    BACKGROUND_FILE,
    CALIBRATION_FILE,
    EMBEDDING_FILE,
    SHIPPED,
    Background,
    EmbeddingSpace,
    calibrations_to_bytes,
)
from dialogauth.voice.views import VIEWS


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
    engines = [Engine({"gmm": gmm}, UNTRAINED)]
    if embedder:
        files[EMBEDDING_FILE] = train_embedding_space(sessions, embedder)
        neural = NeuralScorer(embedder, EmbeddingSpace.from_bytes(files[EMBEDDING_FILE]))
        engines.append(Engine({"gmm": gmm, "neural": neural}, UNTRAINED))
    trials = CalibrationTrials.with_desks(PreparedCorpus.prepare(clips, engines[-1]), engines)
    files[CALIBRATION_FILE] = calibrations_to_bytes({t.corpus.engine.name: t.fit() for t in trials})
    weights, rates = (
        path if folder.samefile(SHIPPED) else folder / path.name
        for path in (SHIPPED_WEIGHTS, SHIPPED_CHECK_RATES)
    )
    checks = measure_check_rates(manifests, home) or shipped_check_rates()
    rates.write_bytes(msgspec.json.format(msgspec.json.encode(checks)) + b"\n")
    for each in trials:
        fit_and_save_weights(each, home.bank, weights)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    # It is for everybody who runs the package, unlike an installation's own.
    weights.chmod(0o644)
    return [engine.name for engine in engines]


def train_background(sessions: Sequence[BackgroundSession]) -> bytes:
    augmented = augment_sessions(sessions)
    extractors = {name: train_extractor(view, augmented) for name, view in VIEWS.items()}
    return Background(
        {name: train_view(each, augmented) for name, each in extractors.items()}
    ).to_bytes()
