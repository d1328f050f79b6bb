"""What the store needs of a database.

The few statements are plain SQL that SQLite and PostgreSQL both accept, because importing
an SQL toolkit takes longer than all the rest of `users list`.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from dialogauth.store.databases.erasure import Remnant

PATIENCE = 20
"""Seconds to wait for another writer."""
Row = tuple[Any, ...]


class Connection(Protocol):
    """One open transaction. Statements mark their values with `?`."""

    serial_key: str
    """The column type of a primary key that counts up by itself."""

    def run(self, statement: str, *values: object) -> list[Row]: ...

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None: ...

    def tables(self) -> set[str]: ...

    def now(self) -> float:
        """Seconds since 1970, by the one clock that all users of this database share."""

    def prepare_erasure(self, sealed_tables: Iterable[str]) -> None:
        """Set up, for these new tables, whatever erasing their rows will need."""

    def note_erasure(self, table: str) -> None:
        """Rows have been deleted that `Database.scrub` must take out of the files."""


class Database(Protocol):
    name: str
    """For messages, so it holds no password."""

    def exists(self) -> bool: ...

    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        """Writers take turns, and readers see one moment. Failures raise `Unavailable`."""

    def scrub(self, *, pause_logins: bool = False) -> list[Remnant]:
        """Finish every noted erasure that can be, and give the rest. This never raises."""

    def pending_erasures(self) -> list[str]:
        """The tables whose files may still hold deleted rows."""
