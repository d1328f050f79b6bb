"""Both models together: their state, and installing them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.profile import SPEAKER_MODEL_FILE
from dialogauth.service.home import Home
from dialogauth.service.models.folder import is_intact
from dialogauth.service.models.recogniser import chosen_recogniser
from dialogauth.service.models.speaker import install_speaker_model, speaker_model_works

State = Literal["ready", "missing", "damaged"]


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
    works = not verify or speaker_model_works(home.models)
    return [
        _describe("recogniser", recogniser.name, recogniser.folder, sound=intact),
        _describe("speaker", "CAM++", home.models / SPEAKER_MODEL_FILE, sound=works),
    ]


def install_models(home: Home, notify: Callable[[str], None], source: Path | None = None) -> None:
    """Mend or fetch both models. The speaker model is optional, so its lack is only reported."""
    chosen_recogniser(home).install(source)
    if home.settings.engine == "gmm":
        return
    try:
        install_speaker_model(home, source)
    except Unavailable as error:
        notify(f"Only the gmm engine can be used, without the neural speaker model: {error}")


def _describe(
    role: Literal["recogniser", "speaker"], name: str, path: Path, *, sound: bool
) -> Model:
    if not path.exists():
        return Model(role, name, path, "missing", 0)
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    return Model(role, name, path, "ready" if sound else "damaged", size)
