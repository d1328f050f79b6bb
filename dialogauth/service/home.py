"""One installation: its folders, settings, questions and store, each opened on first use."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import platformdirs

from dialogauth.domain.errors import BadInput
from dialogauth.domain.files import convert_toml, parse_toml, read_text, write_privately
from dialogauth.domain.settings import Settings

if TYPE_CHECKING:
    from dialogauth.answers.bank import Bank
    from dialogauth.store.store import Store

_KEYWORD_SETTINGS = ("level", "order", "challenge", "engine", "interface")


class Home:
    def __init__(self, folder: str | Path | None = None, models: str | Path | None = None) -> None:
        self.folder = _choose(folder, "DIALOGAUTH_HOME", platformdirs.user_data_path("dialogauth"))
        self.models = _choose(
            models, "DIALOGAUTH_MODELS", platformdirs.user_cache_path("dialogauth") / "models"
        )
        self.settings_file = self.folder / "settings.toml"
        self.calibration_file = self.folder / "calibration.json"
        self.weights_file = self.folder / "weights.json"

    @cached_property
    def settings(self) -> Settings:
        typed = parse_toml(self.settings_file) if self.settings_file.exists() else {}
        tidy = {}
        for key, value in typed.items():
            is_keyword = (name := _spelt(key)) in _KEYWORD_SETTINGS and isinstance(value, str)
            tidy[name] = value.strip().lower() if is_keyword else value
        if len(tidy) < len(typed):
            raise BadInput(f"{self.settings_file} gives one setting twice. Keep one.")
        return convert_toml(tidy, Settings, self.settings_file)

    def change_settings(self, **changes: object) -> None:
        """Write the named settings, and keep the rest of the file as its author left it."""
        import tomlkit

        self.settings = msgspec.structs.replace(self.settings, **changes)
        exists = self.settings_file.exists()
        document = tomlkit.parse(read_text(self.settings_file) if exists else "")
        for name, value in changes.items():
            key = next((key for key in document if _spelt(key) == _spelt(name)), _spelt(name))
            if value is None:
                document.pop(key, None)
            else:
                document[key] = value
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


def _spelt(key: str) -> str:
    return key.lower().replace("_", "-")


def _choose(given: str | Path | None, variable: str, default: Path) -> Path:
    return Path(given or os.environ.get(variable) or default).expanduser().absolute()
