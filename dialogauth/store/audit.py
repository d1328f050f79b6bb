"""Reading and erasing the audit trail, which may hold millions of entries."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import NamedTuple

import msgspec

from dialogauth.domain.diagnosis import Sign
from dialogauth.domain.errors import Unavailable
from dialogauth.store.departures import DEPARTURE_ENTRY
from dialogauth.store.events import FROM, HISTORIES_KEPT, Entry, Event
from dialogauth.store.lockout import Moment
from dialogauth.store.logins.diagnoses import MARK, diagnosis_in
from dialogauth.store.names import user_name
from dialogauth.store.tables import AUDIT_COLUMNS
from dialogauth.store.vault import Vault

_PAGE = 5000
_Row = tuple[int, Moment, str, str, str, str, str]


@dataclass(frozen=True)
class Selection:
    user: str | None = None
    events: tuple[str, ...] = ()
    since: datetime | None = None
    before: datetime | None = None
    last: int | None = None


class Explained(NamedTuple):
    at: float
    user: str
    event: str
    via: str
    actor: str
    detail: str
    source: str
    cause: str
    sign: str


def read_pages(vault: Vault, selection: Selection) -> Iterator[list[Entry]]:
    """Oldest first. Each page is its own transaction, so a slow reader holds up no login."""
    where, values = _where(selection)
    query = f"SELECT id, {AUDIT_COLUMNS} FROM audit WHERE {where} AND id > ? ORDER BY id LIMIT ?"
    after = _start(vault, selection)
    while True:
        with vault.reading() as tables:
            found = tables.connection.run(query, *values, after, _PAGE)
        try:
            rows = msgspec.convert(found, list[_Row])
        except msgspec.ValidationError:
            raise Unavailable("The audit trail is damaged. Restore a backup.") from None
        if rows:
            yield [Entry(*row[1:]) for row in rows]
        if len(rows) < _PAGE:
            return
        after = rows[-1][0]


def explained(vault: Vault, pages: Iterable[list[Entry]]) -> Iterator[list[Explained]]:
    """Part each entry's source from its `via`, and open its diagnosis."""

    @cache
    def keys() -> dict[str, bytes]:
        with vault.reading() as tables:
            return {user: each.key for user, each in tables.accounts().items() if each}

    def explain(entry: Entry) -> Explained:
        at, user, event, via, actor, detail = entry
        via, _, source = via.partition(FROM)
        plain, sealed, _ = detail.partition(MARK)
        found = diagnosis_in(detail, keys()[user], user) if sealed and user in keys() else None
        cause = found.cause if found else ""
        sign = found.sign if found and found.sign is not Sign.NONE else ""
        return Explained(at, user, event, via, actor, plain, source, cause, sign)

    return (list(map(explain, page)) for page in pages)


def erase(vault: Vault, selection: Selection) -> int:
    """The trail keeps a note that entries were erased, though not whose.

    Erasing all of one user's entries erases their history too. Scrub the database afterwards.
    """
    where, values = _where(selection)
    chosen = f"FROM audit WHERE {where} AND id > ? AND event <> ?"
    values += [_start(vault, selection), Event.AUDIT_ERASED.value]
    with vault.writing() as tables:
        count: int = tables.connection.run(f"SELECT count(*) {chosen}", *values)[0][0]
        departed = tables.connection.run(
            f"SELECT DISTINCT name {chosen} AND {DEPARTURE_ENTRY}", *values
        )
        lost = bool({name for (name,) in departed} - tables.histories().keys())
        if selection.user is not None and selection == Selection(selection.user):
            lost |= tables.erase_history(user_name(selection.user))
        if count:
            tables.connection.run(f"DELETE {chosen}", *values)
            tables.connection.note_erasure("audit")
        tables.log(Event.AUDIT_ERASED, detail=f"entries: {count}{'' if lost else HISTORIES_KEPT}")
    return count


def _start(vault: Vault, selection: Selection) -> int:
    """The id after which the selection begins."""
    if selection.last is None:
        return 0
    where, values = _where(selection)
    query = f"SELECT id FROM audit WHERE {where} ORDER BY id DESC LIMIT 1 OFFSET ?"
    with vault.reading() as tables:
        rows = tables.connection.run(query, *values, min(selection.last, sys.maxsize))
    return int(rows[0][0]) if rows else 0


def _where(selection: Selection) -> tuple[str, list[object]]:
    tests: dict[str, list[object]] = {"TRUE": []}
    if selection.user is not None:
        tests["name = ?"] = [user_name(selection.user)]
    if selection.events:
        tests[f"event IN ({', '.join('?' * len(selection.events))})"] = [*selection.events]
    if selection.since:
        tests["at >= ?"] = [selection.since.timestamp()]
    if selection.before:
        tests["at < ?"] = [selection.before.timestamp()]
    return " AND ".join(tests), [value for values in tests.values() for value in values]
