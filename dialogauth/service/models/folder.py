"""Putting a model into the model folder whole or not at all, and telling whether it is intact."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SEAL = "hashes.json"


@contextmanager
def workshop(models: Path) -> Iterator[Path]:
    """Give an empty folder on the models' own disk, to one process at a time, then remove it."""
    from filelock import FileLock

    draft = models / ".draft"
    models.mkdir(parents=True, exist_ok=True)
    with FileLock(models / ".lock"):
        shutil.rmtree(draft, ignore_errors=True)  # Left by a process that was killed.
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal(folder: Path) -> None:
    """Record each file's size and hash."""
    (folder / _SEAL).write_text(json.dumps(_contents(folder, hashed=True), indent=2))


def is_intact(folder: Path, *, hashed: bool) -> bool:
    """Compare the files with their seal: by size, and if `hashed` by content too."""
    try:
        sealed, found = json.loads((folder / _SEAL).read_bytes()), _contents(folder, hashed=hashed)
        return bool(sealed) and all(
            found[name].items() <= facts.items() for name, facts in sealed.items()
        )
    except (OSError, ValueError, KeyError, AttributeError):
        return False


def _contents(folder: Path, *, hashed: bool) -> dict[str, dict[str, int | str]]:
    return {
        path.name: {"bytes": path.stat().st_size, **({"sha256": sha256(path)} if hashed else {})}
        for path in sorted(folder.iterdir())
        if path.is_file() and path.name != _SEAL
    }
