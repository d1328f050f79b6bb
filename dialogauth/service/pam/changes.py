"""Edits a service so that it grants only where it did before, and the voice has passed too."""

import difflib
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from dialogauth.service.pam.dispatch import Impression, endings, grants
from dialogauth.service.pam.stack import FALLBACK, Rule, Services, Stack
from dialogauth.service.pam.syntax import TYPES, Line, quoted, rows_of
from dialogauth.service.pam.voice_line import VoiceLine, exemptions, is_voice

_VETO = "[success=ignore default=bad]"


def add_voice(services: Services, service: str, voice: VoiceLine) -> Services:
    """Only the service's own file is edited: one that it includes serves other services too."""
    path = services.folders[0] / service
    services = _with_own_file(services, service, path)
    services = _without_voice(services, service, path)
    if _can_leave_early(services.stack(service)):
        services = _as_substack(services, service, path)
    # Where a wrong password leaves the stack undecided, `required` would let the voice grant.
    undecided = any(it.verdict is Impression.UNDECIDED for it in endings(services.stack(service)))
    last = _auth_lines(services, path)[-1]
    rows = [*_rows(services, last), *voice.rows(_VETO if undecided else "required")]
    return _replace(services, path, {last: rows})


def patch(drafts: Mapping[Path, str]) -> str:
    """A unified diff. New files come first, so that no file names one that is not there yet."""
    rows: list[str] = []
    for path in sorted(drafts, key=Path.exists):
        old = rows_of(Services(()).text(path)) if path.exists() else []
        source = str(path) if path.exists() else "/dev/null"
        rows += difflib.unified_diff(old, rows_of(drafts[path]), source, str(path))
    return "".join(
        row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows
    )


def _with_own_file(services: Services, service: str, path: Path) -> Services:
    """Copy a vendor's file, and spell out the fallback, which any auth line would turn off."""
    found = services.find(service)
    text = services.text(found) if found else ""
    if text and not text.endswith("\n"):
        text += "\n"
    if not services.own_stack(service):
        text += f"auth include {quoted(_reference(services.find(FALLBACK) or Path(FALLBACK)))}\n"
    return services.with_draft(path, text)


def _without_voice(services: Services, service: str, path: Path) -> Services:
    """Take out misplaced voice lines, unless a jump counts them or the stack needs them."""
    stack = services.stack(service)
    tests = {it.rule for it in exemptions(stack)}
    misplaced: dict[Line, list[str]] = {}
    reach = -1
    for index, rule in _own_level(stack):
        if not (is_voice(rule) or rule in tests):
            reach = max(reach, index + rule.longest_jump)
        elif index <= reach or (is_voice(rule) and rule.longest_jump):
            return services
        elif rule.line.path == path:
            misplaced[rule.line] = []
    tidied = _replace(services, path, misplaced)
    return tidied if grants(tidied.own_stack(service)) else services


def _can_leave_early(stack: Stack) -> bool:
    """Whether the stack could pass over a line that was added at its end."""
    return any(
        "done" in rule.control.values() or index + rule.longest_jump >= len(stack)
        for index, rule in _own_level(stack)
    )


def _as_substack(services: Services, service: str, path: Path) -> Services:
    """`sufficient`, `done` and jumps end at the edge of a substack."""
    lines = _auth_lines(services, path)
    edits = {line: list(_other_types(services, line)) for line in lines}
    name = _included(lines[0]) if len(lines) == 1 else None
    if not name:
        new = path.with_name(_unused_name(services, f"{service}-first-factor"))
        moved = "".join(row for line in lines for row in _auth_rows(services, line))
        services, name = services.with_draft(new, moved), _reference(new)
    edits[lines[-1]].insert(0, f"auth substack {quoted(name)}\n")
    return _replace(services, path, edits)


def _included(line: Line) -> str | None:
    if line.type == "@include":
        return line.word(1)
    return line.word(2) if line.word(1).lower() == "include" else None


def _auth_rows(services: Services, line: Line) -> list[str]:
    if line.type == "@include":
        return [f"auth include {quoted(line.word(1))}\n"]
    return _rows(services, line)


def _other_types(services: Services, line: Line) -> Iterator[str]:
    """`@include` brings in lines of every type, and only the auth lines are to move."""
    for other in TYPES:
        if line.type == "@include" and other != "auth" and services.entries(line, other):
            yield f"{other} include {quoted(line.word(1))}\n"


def _reference(path: Path) -> str:
    """Debian's libpam looks for a bare name only in /etc/pam.d, even under pam_wrapper."""
    return path.name if path.match("etc/pam.d/*") else str(path)


def _unused_name(services: Services, stem: str) -> str:
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not services.find(name))


def _own_level(stack: Stack) -> Iterator[tuple[int, Rule]]:
    return ((index, entry) for index, entry in enumerate(stack) if isinstance(entry, Rule))


def _auth_lines(services: Services, path: Path) -> list[Line]:
    return [line for line in services.lines(path) if services.entries(line)]


def _rows(services: Services, line: Line) -> list[str]:
    return rows_of(services.text(line.path))[line.number - 1 : line.last]


def _replace(services: Services, path: Path, edits: Mapping[Line, list[str]]) -> Services:
    rows = rows_of(services.text(path))
    for line in sorted(edits, key=lambda line: -line.number):
        rows[line.number - 1 : line.last] = edits[line]
    return services.with_draft(path, "".join(rows))
