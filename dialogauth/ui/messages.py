"""The wording of the interface, in English and Traditional Chinese."""

import os
import shlex
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from dialogauth.domain.files import parse_toml
from dialogauth.domain.questions import Language

_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


@cache
def catalogue(language: Language) -> dict[str, Any]:
    return parse_toml(Path(__file__).with_name("wording") / f"{language}.toml")


class _Blanks(Formatter):
    """`{user!q}` is quoted for the shell, so that a suggested command can be pasted."""

    def convert_field(self, value: object, conversion: str | None) -> object:
        return shlex.quote(str(value)) if conversion == "q" else value


class Messages:
    def __init__(self, language: Language | None = None) -> None:
        """Without a language, follow the locale."""
        self.language: Language = language or _of_locale()

    def __call__(self, name: str, /, **values: object) -> str:
        """Look up `table.key` and fill in its blanks."""
        table, key = name.split(".")
        return _Blanks().format(catalogue(self.language)[table][key], **values)

    def labels(self, table: str, *keys: str) -> dict[str, str]:
        return {key: self(f"{table}.{key}") for key in keys}

    @property
    def both_languages(self) -> tuple[Language, Language]:
        """The interface's own comes first."""
        return ("yue", "en") if self.language == "yue" else ("en", "yue")


def _of_locale() -> Language:
    locale = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), "")
    return "yue" if locale.lower().startswith(("zh", "yue")) else "en"
