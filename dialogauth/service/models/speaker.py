"""Installing and trying the neural speaker model."""

import shutil
from collections.abc import Callable
from pathlib import Path

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.profile import SPEAKER_MODEL_FILE, EngineName
from dialogauth.service.home import Home
from dialogauth.service.models.folder import workshop
from dialogauth.service.models.hub import Pin, download
from dialogauth.voice.engine import load_engine

_REPOSITORY = "csukuangfj/speaker-embedding-models"
_PUBLISHED_FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
_PIN = Pin(
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    {_PUBLISHED_FILE: "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"},
)


def engine_for_enrolment(home: Home, notify: Callable[[str], None]) -> EngineName:
    if home.settings.engine == "gmm":
        return "gmm"
    try:
        if not (home.models / SPEAKER_MODEL_FILE).exists():
            install_speaker_model(home)
    except (Unavailable, OSError) as error:
        notify(f"Using the gmm engine, without the neural speaker model: {error}")
        return "gmm"
    return "gmm+neural"


def install_speaker_model(home: Home, source: Path | None = None) -> None:
    """Unless it works, download it, or copy it from another model folder."""
    if speaker_model_works(home.models):
        return
    with workshop(home.models) as draft:
        if speaker_model_works(home.models):  # Another process got here first.
            return
        if source is None:
            download(_REPOSITORY, _PUBLISHED_FILE, draft / SPEAKER_MODEL_FILE, _PIN)
        elif speaker_model_works(source):
            shutil.copyfile(source / SPEAKER_MODEL_FILE, draft / SPEAKER_MODEL_FILE)
        else:
            raise Unavailable(f"{source} holds no working {SPEAKER_MODEL_FILE}.")
        (draft / SPEAKER_MODEL_FILE).replace(home.models / SPEAKER_MODEL_FILE)


def speaker_model_works(models: Path) -> bool:
    """Exports of the same weights differ in bytes, so the engine judges by what it computes."""
    try:
        load_engine("gmm+neural", models)
    except Unavailable:
        return False
    return True
