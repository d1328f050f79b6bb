"""What the store needs of a database.

The few statements are plain SQL that SQLite and PostgreSQL both accept, because importing
an SQL toolkit takes longer than all the rest of `users list`.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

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


class Database(Protocol):
    name: str
    """For messages, so it holds no password."""

    def exists(self) -> bool: ...

    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        """Writers take turns, and readers see one moment. Failures raise `Unavailable`."""

    def scrub(self, tables: Sequence[str]) -> None:
        """Leave no trace of deleted rows in these tables' files."""
