"""Finds a service's files, and joins them into the stack that libpam would run."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self

from dialogauth.domain.errors import BadInput
from dialogauth.service.pam.syntax import (
    ALWAYS_BAD,
    TYPES,
    Control,
    Line,
    parse_control,
    parse_lines,
)

SYSTEM_FOLDERS = (Path("/etc/pam.d"), Path("/usr/lib/pam.d"), Path("/usr/etc/pam.d"))
FALLBACK = "other"
_DEEPEST = 15
_BACKUP = re.compile(r"(~|\.(bak|old|orig|rpm\w+|dpkg-\w+|pac\w+|pam-old))$")


@dataclass(frozen=True, eq=False)
class Rule:
    """A call to one module. Where the line has a `fault`, libpam denies in its place."""

    line: Line
    control: Control
    fault: str = ""

    @property
    def module(self) -> str:
        return PurePosixPath(self.line.word(2)).stem

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.line.words[3:]

    @property
    def longest_jump(self) -> int:
        return max((it for it in self.control.values() if isinstance(it, int)), default=0)


Stack = tuple["Rule | Stack", ...]
"""An include is spliced in, so jumps cross it. A substack nests, and counts as one entry."""


def rules_in(stack: Stack) -> Iterator[Rule]:
    for entry in stack:
        yield from [entry] if isinstance(entry, Rule) else rules_in(entry)


@dataclass(frozen=True)
class Services:
    """The service folders in libpam's order, seen as if the `drafts` had been saved."""

    folders: tuple[Path, ...]
    drafts: Mapping[Path, str] = field(default_factory=dict)

    @classmethod
    def at(cls, folder: Path | None = None) -> Self:
        wrapped = os.environ.get("PAM_WRAPPER_SERVICE_DIR")
        if folder is None and wrapped and os.environ.get("PAM_WRAPPER") == "1":
            folder = Path(wrapped)
        if folder is None:
            return cls(SYSTEM_FOLDERS)
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder of PAM services.")
        return cls((folder.absolute(),))

    def with_draft(self, path: Path, text: str) -> Self:
        return replace(self, drafts={**self.drafts, _real(path): text})

    def names(self) -> list[str]:
        """libpam lower-cases a service's name, and no program asks for a backup."""
        paths = (path for folder in self.folders for path in folder.glob("*"))
        files = {path.name for path in paths if not _BACKUP.search(path.name)}
        return sorted(name for name in files if name == name.lower() and self.find(name))

    def find(self, name: str) -> Path | None:
        paths = (folder / name for folder in self.folders)
        return next((it for it in paths if _real(it) in self.drafts or it.is_file()), None)

    def text(self, path: Path) -> str:
        if (draft := self.drafts.get(_real(path))) is not None:
            return draft
        try:
            return os.fsdecode(path.read_bytes())
        except OSError as error:
            raise BadInput(f"{path} cannot be read ({error.strerror}). Run as root.") from None

    def lines(self, path: Path) -> Iterator[Line]:
        return parse_lines(path, self.text(path))

    def own_stack(self, service: str) -> Stack:
        path = self.find(service)
        return self._read(path, "auth", ()) if path else ()

    def stack(self, service: str) -> Stack:
        """The auth stack. A service without one of its own gets that of `other`."""
        return self.own_stack(service) or self.own_stack(FALLBACK)

    def entries(self, line: Line, wanted: str = "auth", within: tuple[Path, ...] = ()) -> Stack:
        """What one line adds to the stack of the `wanted` type."""
        if line.type == "@include":
            # Only Debian's libpam knows this form, and it gives up if the file is missing.
            if not (path := self.find(line.word(1))):
                raise BadInput(_missing(line, line.word(1)))
            return self._include(line, path, wanted, within)
        if line.type in TYPES and line.type != wanted:
            return ()
        keyword = line.word(1).lower()
        if keyword not in ("include", "substack"):
            return (_rule(line),)
        if path := self.find(line.word(2)):
            included = self._include(line, path, wanted, within)
            return (included,) if keyword == "substack" else included
        denial = Rule(line, ALWAYS_BAD, _missing(line, line.word(2)))
        return ((), denial) if keyword == "substack" else (denial,)

    def _include(self, line: Line, path: Path, wanted: str, within: tuple[Path, ...]) -> Stack:
        if _real(path) in within:
            raise BadInput(f"{line} includes {path} in a loop. Remove that line.")
        if len(within) > _DEEPEST:
            raise BadInput(f"{line} nests includes more than {_DEEPEST} deep. Use fewer files.")
        return self._read(path, wanted, within)

    def _read(self, path: Path, wanted: str, within: tuple[Path, ...]) -> Stack:
        within = (*within, _real(path))
        return tuple(it for line in self.lines(path) for it in self.entries(line, wanted, within))


def _rule(line: Line) -> Rule:
    control = parse_control(line.word(1))
    if line.type not in TYPES:
        fault = f"{line} has the unknown type {line.words[0]!r}."
    elif not line.word(2):
        fault = f"{line} names no module."
    elif control is None:
        fault = f"{line} has the unknown control {line.word(1)!r}."
    else:
        fault = ""
    return Rule(line, control or ALWAYS_BAD, fault)


def _missing(line: Line, name: str) -> str:
    return f"{line} includes {name!r}, which is missing."


def _real(path: Path) -> Path:
    """One service is often a link to another."""
    return Path(os.path.realpath(path))
