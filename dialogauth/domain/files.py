"""Reading the text files that users write, writing ours, and finding those that ship."""

import io
import json
import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dialogauth.domain.errors import BadInput

Shape = TypeVar("Shape")
MEGABYTE = 1_000_000


def read_text(path: Path, limit: int = MEGABYTE) -> str:
    """Read Unicode text of at most `limit` bytes, however an editor marked it."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise BadInput(f"{path} is larger than the limit of {limit // MEGABYTE} MB.")
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"{path} is not Unicode text. Save it as UTF-8.") from None


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    return convert_toml(parse_toml(path), shape, path)


def convert_toml(table: dict[str, Any], shape: type[Shape], path: Path) -> Shape:
    """Fit what was read from `path` to `shape`, naming the entry at fault."""
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise BadInput(f"{path}: {str(error).replace('`$.', '`')}.") from None


def write_privately(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, readable by its owner alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def shipped(folder: str) -> Path:
    """Find `prompts` or `profiles`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder
