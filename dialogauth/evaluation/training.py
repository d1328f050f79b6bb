"""Rebuilding everything that the voice engines ship with, from background speakers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import EngineName
from dialogauth.evaluation.channels import MILD, Channel
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.refitting import save_fit
from dialogauth.evaluation.training_allowances import fit_allowances, rehearse
from dialogauth.evaluation.training_material import Sitting, read_sittings, seeded
from dialogauth.evaluation.training_spaces import (
    fit_nuisance,
    record_takes,
    train_extractor,
    train_space,
)
from dialogauth.evaluation.trials import Bench, by_speaker, hear
from dialogauth.service.home import Home
from dialogauth.service.policies import SHIPPED_WEIGHTS
from dialogauth.voice.acoustics import HARMS
from dialogauth.voice.calibration import Calibration
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.engine import Engine, Neural, available_engine
from dialogauth.voice.gmm import Floats
from dialogauth.voice.trained import (
    BACKGROUND_FILE,
    CALIBRATION_FILE,
    EMBEDDING_FILE,
    SHIPPED,
    Background,
    EmbeddingSpace,
)
from dialogauth.voice.views import VIEWS

_UNFITTED = Calibration("", ((0.0,) * len(HARMS), (0.0,) * len(HARMS)))
_SITTINGS_A_CHANNEL = {"gmm": 1.5, "gmm+neural": 6}
_EMBEDDING_DIRECTIONS = 40
_EMBEDDING_WHITENING = 0.35


def rebuild(clips: Sequence[Clip], home: Home, folder: Path) -> list[EngineName]:
    """Train each engine whose model is at hand, and write their files once all is done."""
    if shared := by_speaker(clips, Role.BACKGROUND).keys() & by_speaker(clips, Role.TEST):
        raise BadInput(f"{min(shared)!r} has both background and test clips. Keep them apart.")
    embedder = None if available_engine(home.models) == "gmm" else Embedder(home.models)
    folder.mkdir(parents=True, exist_ok=True)
    sittings = read_sittings(clips)
    files = {BACKGROUND_FILE: train_background(sittings)}
    # Engines are made from the files, so that they are calibrated as they will be loaded.
    bare = Engine(Background.from_bytes(files[BACKGROUND_FILE]), None, _UNFITTED)
    engines = [_with_allowances(bare, sittings, score=0)]
    if embedder:
        files[EMBEDDING_FILE] = train_embedding_space(sittings, embedder)
        neural = Neural(embedder, EmbeddingSpace.from_bytes(files[EMBEDDING_FILE]))
        engines.append(_with_allowances(replace(engines[0], neural=neural), sittings, score=1))
    heard = cache(hear)
    benches = [Bench.prepare(clips, engine, heard) for engine in engines]
    weights = SHIPPED_WEIGHTS if folder.samefile(SHIPPED) else folder / SHIPPED_WEIGHTS.name
    (folder / CALIBRATION_FILE).unlink(missing_ok=True)
    for bench in benches:
        save_fit(bench, home.bank, folder / CALIBRATION_FILE, weights)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    # These are for everybody who runs the package, unlike an installation's own files.
    for path in (folder / CALIBRATION_FILE, weights):
        path.chmod(0o644)
    return [engine.name for engine in engines]


def train_background(sittings: Sequence[Sitting]) -> bytes:
    takes = record_takes(sittings)
    spaces = (train_space(train_extractor(view, takes), takes) for view in VIEWS.values())
    return Background(tuple(spaces)).to_bytes()


def train_embedding_space(sittings: Sequence[Sitting], embedder: Embedder) -> bytes:
    """Find what all embeddings share, and the few directions that would rule their cosines."""
    speeches = [sitting.speeches for sitting in sittings if sitting.can_enrol]

    def embed(seed: int) -> list[Floats]:
        random, (first, *_, last) = seeded(3, seed), speeches[seed]
        varied = Channel.draw(MILD, random).carry(last.samples, random)
        return [embedder.embed(first.samples), embedder.embed(varied)]

    embeddings = np.vstack(on_all_cores(embed, range(len(speeches)), "Embedding"))
    centre = embeddings.mean(axis=0)
    nuisance = fit_nuisance(embeddings - centre, _EMBEDDING_DIRECTIONS, _EMBEDDING_WHITENING)
    return EmbeddingSpace(centre, nuisance, embedder.probe).to_bytes()


def _with_allowances(engine: Engine, sittings: Sequence[Sitting], score: int) -> Engine:
    channels = round(sum(each.can_enrol for each in sittings) / _SITTINGS_A_CHANNEL[engine.name])
    allowances = list(engine.calibration.allowances)
    allowances[score] = fit_allowances(rehearse(engine, sittings, channels), score)
    calibration = Calibration(engine.fingerprint, (allowances[0], allowances[1]))
    return replace(engine, calibration=calibration)
