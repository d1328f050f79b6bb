"""The neural speaker model, and the state of the model folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.profile import EngineName
from dialogauth.service.hearing import chosen_recogniser
from dialogauth.service.home import Home
from dialogauth.service.hub import Pin, download
from dialogauth.service.model_folder import is_intact, workshop
from dialogauth.voice.embedding import MODEL_FILE
from dialogauth.voice.engine import load_engine

State = Literal["ready", "missing", "damaged"]

_REPOSITORY = "csukuangfj/speaker-embedding-models"
_PUBLISHED_FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
_PIN = Pin(
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    {_PUBLISHED_FILE: "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"},
)


@dataclass(frozen=True)
class Model:
    role: Literal["recogniser", "speaker"]
    name: str
    path: Path
    state: State
    size: int
    """In bytes."""


def list_models(home: Home, *, verify: bool) -> list[Model]:
    """With `verify`, hash the recogniser and try the speaker model; else only look at the files."""
    recogniser = chosen_recogniser(home)
    intact = is_intact(recogniser.folder, hashed=verify)
    works = not verify or _speaker_model_works(home.models)
    return [
        _describe("recogniser", recogniser.name, recogniser.folder, sound=intact),
        _describe("speaker", "CAM++", home.models / MODEL_FILE, sound=works),
    ]


def install_models(home: Home, notify: Callable[[str], None], source: Path | None = None) -> None:
    """Mend or fetch both models. The speaker model is optional, so its lack is only reported."""
    chosen_recogniser(home).install(source)
    if home.settings.engine == "gmm":
        return
    try:
        _install_speaker_model(home, source)
    except Unavailable as error:
        notify(f"Only the gmm engine can be used, without the neural speaker model: {error}")


def engine_for_enrolment(home: Home, notify: Callable[[str], None]) -> EngineName:
    if home.settings.engine == "gmm":
        return "gmm"
    try:
        if not (home.models / MODEL_FILE).exists():
            _install_speaker_model(home)
    except (Unavailable, OSError) as error:
        notify(f"Using the gmm engine, without the neural speaker model: {error}")
        return "gmm"
    return "gmm+neural"


def _install_speaker_model(home: Home, source: Path | None = None) -> None:
    """Unless it works, download it, or copy it from another model folder."""
    if _speaker_model_works(home.models):
        return
    with workshop(home.models) as draft:
        if _speaker_model_works(home.models):  # Another process got here first.
            return
        if source is None:
            download(_REPOSITORY, _PUBLISHED_FILE, draft / MODEL_FILE, _PIN)
        elif _speaker_model_works(source):
            shutil.copyfile(source / MODEL_FILE, draft / MODEL_FILE)
        else:
            raise Unavailable(f"{source} holds no working {MODEL_FILE}.")
        (draft / MODEL_FILE).replace(home.models / MODEL_FILE)


def _speaker_model_works(models: Path) -> bool:
    """Exports of the same weights differ in bytes, so the engine judges by what it computes."""
    try:
        load_engine("gmm+neural", models)
    except Unavailable:
        return False
    return True


def _describe(
    role: Literal["recogniser", "speaker"], name: str, path: Path, *, sound: bool
) -> Model:
    if not path.exists():
        return Model(role, name, path, "missing", 0)
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    return Model(role, name, path, "ready" if sound else "damaged", size)
