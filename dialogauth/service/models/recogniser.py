"""Finding, installing and loading the recogniser."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.service.home import Home
from dialogauth.service.models.folder import is_intact, seal, workshop
from dialogauth.service.models.hub import Pin, download

if TYPE_CHECKING:
    from dialogauth.answers.matching.checker import AnswerChecker

DEFAULT_RECOGNISER = "openai/whisper-small"
_PINS = {
    DEFAULT_RECOGNISER: Pin(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        {
            "config.json": ("e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            "generation_config.json": (
                "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"
            ),
            "tokenizer.json": ("27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            "model.safetensors": (
                "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"
            ),
        },
    )
}
_FORMAT = 3
"""Increased when conversion changes, so that a model in an older form is never loaded."""


@dataclass(frozen=True)
class Recogniser:
    home: Home
    name: str
    """A Whisper checkpoint, by hub name or folder."""

    @property
    def folder(self) -> Path:
        tag = hashlib.sha256(f"{_FORMAT} {self.name}".encode()).hexdigest()[:8]
        return self.home.models / f"{Path(self.name).name[:60]}-{tag}"

    def require(self, *, hashed: bool) -> None:
        if not is_intact(self.folder, hashed=hashed):
            state = "damaged" if self.folder.exists() else "missing"
            raise Unavailable(
                f"The recogniser {self.folder} is {state}. Run `dialogauth models fetch`."
            )

    def install(self, source: Path | None = None) -> None:
        """Unless it is intact, convert its checkpoint, or copy it from another model folder."""
        if is_intact(self.folder, hashed=True):
            return
        with workshop(self.home.models) as draft:
            if is_intact(self.folder, hashed=True):  # Another process got here first.
                return
            made = draft / "made"
            if source is None:
                self._convert(self._checkpoint(draft), made)
            elif is_intact(source / self.folder.name, hashed=True):
                shutil.copytree(source / self.folder.name, made)
            else:
                raise BadInput(
                    f"{source} holds no intact copy of {self.name}. "
                    "Fill it with `dialogauth models fetch --models DIR` on a connected machine."
                )
            shutil.rmtree(self.folder, ignore_errors=True)
            made.rename(self.folder)

    def _checkpoint(self, draft: Path) -> Path:
        from dialogauth.answers.asr.conversion import CHECKPOINT_FILES

        if (folder := self.home.resolve(self.name)).is_dir():
            if missing := [name for name in CHECKPOINT_FILES if not (folder / name).is_file()]:
                raise BadInput(f"{folder} is not a Whisper checkpoint: it lacks {missing[0]}.")
            return folder
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.name):
            raise BadInput(
                f"The recogniser {self.name!r} is neither a folder nor a hub name, "
                f"such as {DEFAULT_RECOGNISER}."
            )
        try:
            for name in CHECKPOINT_FILES:
                download(self.name, name, draft / name, _PINS.get(self.name.lower()))
        except Unavailable as error:
            raise Unavailable(
                f"{error} Check the name and the network, or install it from a folder with "
                "`dialogauth models fetch --from DIR`."
            ) from None
        return draft

    def _convert(self, checkpoint: Path, target: Path) -> None:
        from dialogauth.answers.asr.conversion import convert
        from dialogauth.answers.asr.whisper import Whisper
        from dialogauth.answers.matching.checker import AnswerChecker

        target.mkdir()
        try:
            convert(checkpoint, target)
            AnswerChecker(Whisper(target))
        except OSError:
            raise
        except Exception as error:  # The libraries that read a checkpoint have no narrower base.
            raise BadInput(
                f"{self.name} is damaged, or is not a multilingual Whisper checkpoint "
                f"({type(error).__name__}: {str(error)[:80]})."
            ) from None
        seal(target)


def chosen_recogniser(home: Home) -> Recogniser:
    return Recogniser(home, home.settings.recogniser or DEFAULT_RECOGNISER)


def choose_recogniser(home: Home, name: str) -> None:
    """Change the setting only once the checkpoint works, so that logins go on working."""
    name = str(Path(name).absolute()) if name and Path(name).is_dir() else name
    Recogniser(home, name).install()
    home.change_settings(recogniser=name)


def require_recogniser(home: Home) -> None:
    """Check at a glance that the recogniser's files are there."""
    chosen_recogniser(home).require(hashed=False)


def load_checker(home: Home, *, fetch: bool = True, threads: int | None = None) -> "AnswerChecker":
    """Load the recogniser, ready for its first answer. Only with `fetch` is the network used."""
    from dialogauth.answers.asr.whisper import Whisper
    from dialogauth.answers.matching.checker import AnswerChecker

    recogniser = chosen_recogniser(home)
    if fetch:
        recogniser.install()
    else:
        recogniser.require(hashed=True)
    return AnswerChecker(Whisper(recogniser.folder, threads))
