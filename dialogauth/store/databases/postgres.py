"""PostgreSQL, for several machines that share profiles and lockouts."""

import os
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict

from dialogauth.domain.errors import Unavailable
from dialogauth.store.databases import postgres_erasure
from dialogauth.store.databases.erasure import Obstacle, Remnant
from dialogauth.store.databases.interface import PATIENCE, Row
from dialogauth.store.databases.postgres_erasure import Driver

_WRITERS_LOCK = int.from_bytes(b"dialog")
_SECONDS_TO_CONNECT = 5
_BAD_URL = (
    "The `database` setting is not a URL like postgresql://USER@HOST/NAME. "
    "Within any part of it, write @ as %40, / as %2F and % as %25."
)
_ROOT_CERTIFICATE = (
    "Add sslrootcert=FILE to the `database` URL, naming the certificate of the authority "
    "that signed the server's."
)
_WAYS_OUT = {
    "root certificate file": _ROOT_CERTIFICATE,
    "certificate verify failed": _ROOT_CERTIFICATE,
    "does not match host name": "Name the server in the `database` URL as its certificate does.",
}
_NOT_PERMITTED = "Connect as the role that owns the tables, or have it grant this role their use."


class PostgresConnection:
    serial_key = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"

    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self._cursor = connection.cursor(binary=True)
        self._noted: set[str] = set()

    def run(self, statement: str, *values: object) -> list[Row]:
        self._cursor.execute(statement.replace("?", "%s"), values)
        return self._cursor.fetchall() if self._cursor.description else []

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._cursor.executemany(statement.replace("?", "%s"), rows)

    def tables(self) -> set[str]:
        listed = self.run("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return {name for (name,) in listed}

    def now(self) -> float:
        return float(self.run("SELECT extract(epoch FROM clock_timestamp())")[0][0])

    def prepare_erasure(self, sealed_tables: Iterable[str]) -> None:
        if "erasures" not in self.tables():
            self.run("CREATE TABLE erasures (name TEXT PRIMARY KEY)")
        for table in sealed_tables:
            # ANALYZE would copy whole records into the server's catalogue.
            self.run(f"ALTER TABLE {table} ALTER sealed SET STATISTICS 0")

    def note_erasure(self, table: str) -> None:
        if table in self._noted:
            return
        self._noted.add(table)
        self.prepare_erasure(())
        self.run(
            "INSERT INTO erasures VALUES (?) ON CONFLICT (name) DO UPDATE SET name = excluded.name",
            table,
        )


class Postgres:
    def __init__(self, url: str) -> None:
        scheme, _, address = url.partition("://")
        # With one of these unescaped, part of the password would be shown as the host.
        ambiguous = {"@", "/"} & set(address.rpartition("@")[0])
        if ambiguous or scheme not in ("postgresql", "postgres"):
            raise Unavailable(_BAD_URL)
        try:
            parts = conninfo_to_dict(url)
            self._timeout = int(parts.get("connect_timeout") or _SECONDS_TO_CONNECT)
        except (psycopg.Error, ValueError):
            raise Unavailable(_BAD_URL) from None
        self._url = url
        self._idle: defaultdict[int, list[Driver]] = defaultdict(list)
        """By process, since a forked worker must not use its parent's."""
        weakref.finalize(self, _close, self._idle)
        self.name = f"postgresql://{parts.get('host', '')}/{parts.get('dbname', '')}"

    def exists(self) -> bool:
        """An administrator creates the database, and `transaction` says if they have not."""
        return True

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[PostgresConnection]:
        # Only at the first level does a writer see the work of the one it waited for.
        begin = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
            if write
            else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )
        with self._explained():
            driver = self._begun(begin)
            try:
                yield PostgresConnection(driver)
                driver.commit()
            except BaseException:
                driver.close()
                raise
            self._idle[os.getpid()].append(driver)

    def scrub(self, *, pause_logins: bool = False) -> list[Remnant]:
        try:
            with self._connect() as driver:
                return postgres_erasure.scrub(driver, pause_logins=pause_logins)
        except Unavailable:
            return [Remnant(None, Obstacle.FAILED)]

    def pending_erasures(self) -> list[str]:
        with self._connect() as driver:
            return postgres_erasure.pending_tables(driver)

    def _begun(self, begin: str) -> Driver:
        """Connecting takes longer than a login's transaction, so connections are used again."""
        with suppress(IndexError):
            while driver := self._idle[os.getpid()].pop():
                try:
                    return driver.execute(begin).connection
                except psycopg.Error:
                    broken = driver.broken
                    driver.close()
                    if not broken:
                        raise
        return self._open().execute(begin).connection

    def _open(self) -> Driver:
        driver = psycopg.connect(
            self._url,
            autocommit=True,
            client_encoding="UTF8",
            connect_timeout=self._timeout,
            tcp_user_timeout=PATIENCE * 1000,
            prepare_threshold=None,  # A pooler may give each transaction another session.
        )
        # A machine that freezes in mid-transaction must not lock the others out.
        driver.execute(
            f"SET lock_timeout = '{PATIENCE}s';"
            f"SET idle_in_transaction_session_timeout = '{PATIENCE // 2}s'"
        )
        return driver

    @contextmanager
    def _connect(self) -> Iterator[Driver]:
        with self._explained(), self._open() as driver:
            yield driver

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error).partition("\n")[0]
            raise Unavailable(
                f"The store {self.name} cannot be used: {cause.rstrip('.')}. {_way_out(error)}"
            ) from None


def _close(idle: defaultdict[int, list[Driver]]) -> None:
    for driver in idle[os.getpid()]:
        driver.close()


def _way_out(error: psycopg.Error) -> str:
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return _NOT_PERMITTED
    known = (way_out for sign, way_out in _WAYS_OUT.items() if sign in str(error))
    return next(known, "Check the server and the `database` setting.")
