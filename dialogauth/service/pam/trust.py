"""Whether anyone but root could change what a login under PAM reads or runs."""

import os
import stat
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import dialogauth
from dialogauth.domain.errors import BadInput
from dialogauth.domain.files import shipped
from dialogauth.service.home import Home

_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH


def weaknesses(home: Home, *, thorough: bool) -> Iterator[str]:
    """Give a line for each file or folder at fault, and the way to mend it.

    Only a `thorough` check looks inside the libraries, which takes too long for each login.
    """
    seen: set[Path] = set()
    for path in _code():
        yield from _check(path, seen, inside=thorough)
    # The settings name further files, so they are checked before they are read.
    for path in (home.folder, home.settings_file, home.calibration_file, home.weights_file):
        yield from _check(path, seen, inside=False)
    settings = home.settings
    named = [*settings.banks, *filter(None, [settings.recogniser])]
    store = [] if settings.database else [Path(home.store.vault.database.name)]
    for path in (home.store.vault.key_file, *store, home.models, *map(home.resolve, named)):
        yield from _check(path, seen, inside=True)
    with suppress(BadInput):  # A bank that cannot be read stops every login by itself.
        for question in home.bank.questions.values() if settings.banks else ():
            for recording in question.recordings.values():
                yield from _check(Path(recording), seen, inside=False)


def _code() -> list[Path]:
    libraries = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]
    ours = [Path(dialogauth.__file__).parent, shipped("prompts")]
    return [Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), *ours, *libraries]


def _check(path: Path, seen: set[Path], *, inside: bool) -> Iterator[str]:
    if fault := _fault_on_the_way(path, seen):
        yield fault
    elif inside and path.is_dir():
        # A folder that was installed wrongly would give thousands of lines.
        faults = (_fault_on_the_way(entry, seen) for entry in _contents(path))
        if fault := next(filter(None, faults), None):
            yield fault


def _contents(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *files))


def _fault_on_the_way(path: Path, seen: set[Path], *, passing: bool = False) -> str | None:
    """Whoever can write to a folder above a file, or above a link's target, can replace it."""
    if path in seen:
        return None
    if path.parent != path and (fault := _fault_on_the_way(path.parent, seen, passing=True)):
        return fault
    if not os.path.lexists(path):
        return _fault_on_the_way(path.parent, seen)
    status = path.lstat()
    shared = status.st_mode & _OTHERS_WRITE and not path.is_symlink()
    if status.st_uid == 0 and shared and passing and status.st_mode & stat.S_ISVTX:
        # In a sticky folder others may add files, but cannot move root's.
        return None
    seen.add(path)
    if status.st_uid != 0:
        return f"{path} does not belong to root. Install and enrol as root, outside home folders."
    if shared:
        return f"{path} can be changed by users other than root. Mend it with `chmod go-w`."
    if path.is_symlink():
        return _fault_on_the_way(path.parent / path.readlink(), seen, passing=passing)
    return None
