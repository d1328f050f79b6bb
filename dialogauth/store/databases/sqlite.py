"""The default database: one private file."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dialogauth.domain.errors import Unavailable
from dialogauth.store.databases.erasure import Remnant
from dialogauth.store.databases.interface import PATIENCE, Row

_WAYS_OUT = {
    sqlite3.SQLITE_FULL: "Free some space; nothing has been lost.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space.",
    sqlite3.SQLITE_BUSY: "Another program is holding it; try again.",
    sqlite3.SQLITE_CANTOPEN: "Check who owns it and its folder.",
    sqlite3.SQLITE_READONLY: "Check who owns it and its folder.",
}
_DAMAGE = "It is damaged: move it aside and run `dialogauth restore`."
# Closing any descriptor of a file drops the whole process's locks on it.
_CREATING = threading.Lock()


class SqliteConnection:
    serial_key = "INTEGER PRIMARY KEY"

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def run(self, statement: str, *values: object) -> list[Row]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except (UnicodeDecodeError, MemoryError):
            # How the driver reports garbage in a table's definition or in a row's length.
            raise sqlite3.DatabaseError("malformed contents") from None

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(statement, rows)

    def tables(self) -> set[str]:
        return {name for (name,) in self.run("SELECT name FROM sqlite_master")}

    def now(self) -> float:
        return time.time()

    def prepare_erasure(self, sealed_tables: Iterable[str]) -> None:
        """`secure_delete` needs nothing."""

    def note_erasure(self, table: str) -> None:
        """`secure_delete` overwrites the rows as they are deleted."""


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.name = str(path)

    def exists(self) -> bool:
        return self._path.exists()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[SqliteConnection]:
        try:
            with closing(self._connect(create=write)) as driver:
                connection = SqliteConnection(driver)
                # A rollback journal, unlike a write-ahead log, lets readers write nothing.
                connection.run("PRAGMA synchronous = EXTRA")
                connection.run("PRAGMA secure_delete = ON")
                connection.run(f"PRAGMA query_only = {not write}")
                connection.run("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                driver.commit()
        except sqlite3.Error as error:
            way_out = _WAYS_OUT.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            cause = f": {error}. {way_out}" if way_out else f". {_DAMAGE}"
            raise Unavailable(f"The store {self.name} cannot be used{cause}") from None

    def scrub(self, *, pause_logins: bool = False) -> list[Remnant]:
        return []

    def pending_erasures(self) -> list[str]:
        return []

    def _connect(self, *, create: bool) -> sqlite3.Connection:
        if create:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _CREATING, suppress(FileExistsError):
            if create:
                self._path.touch(mode=0o600, exist_ok=False)
        address = f"{self._path.as_uri()}?mode=rw"
        return sqlite3.connect(address, timeout=PATIENCE, isolation_level=None, uri=True)


@contextmanager
def scratch_connection() -> Iterator[SqliteConnection]:
    with closing(sqlite3.connect(":memory:")) as driver:
        yield SqliteConnection(driver)
