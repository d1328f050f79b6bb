"""One installation: its folders, settings, questions and store, each opened on first use."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import platformdirs

from dialogauth.domain.files import read_text, read_toml, write_privately
from dialogauth.domain.settings import Settings

if TYPE_CHECKING:
    from dialogauth.answers.bank import Bank
    from dialogauth.store.store import Store


class Home:
    def __init__(self, folder: Path | None = None, models: Path | None = None) -> None:
        self.folder = _choose(folder, "DIALOGAUTH_HOME", platformdirs.user_data_path("dialogauth"))
        self.models = _choose(
            models, "DIALOGAUTH_MODELS", platformdirs.user_cache_path("dialogauth") / "models"
        )
        self.settings_file = self.folder / "settings.toml"
        self.calibration_file = self.folder / "calibration.json"
        self.weights_file = self.folder / "weights.json"

    @cached_property
    def settings(self) -> Settings:
        exists = self.settings_file.exists()
        return read_toml(self.settings_file, Settings) if exists else Settings()

    def change_settings(self, **changes: object) -> None:
        """Write the named settings, and keep the rest of the file as its author left it."""
        import tomlkit

        self.settings = msgspec.structs.replace(self.settings, **changes)
        exists = self.settings_file.exists()
        document = tomlkit.parse(read_text(self.settings_file) if exists else "")
        for name, value in changes.items():
            if value is None:
                document.pop(name.replace("_", "-"), None)
            else:
                document[name.replace("_", "-")] = value
        write_privately(self.settings_file, document.as_string().encode())

    def resolve(self, setting: str) -> Path:
        """A path in the settings is relative to the home folder."""
        return self.folder / Path(setting).expanduser()

    @cached_property
    def bank(self) -> "Bank":
        from dialogauth.answers.bank import load_bank

        return load_bank([self.resolve(bank) for bank in self.settings.banks])

    @cached_property
    def store(self) -> "Store":
        from dialogauth.store.store import Store

        key_file = self.resolve(self.settings.key_file or "store.key")
        return Store(self.settings.database or self.folder / "store.db", key_file)


def _choose(given: Path | None, variable: str, default: Path) -> Path:
    return Path(given or os.environ.get(variable) or default).expanduser().absolute()
