"""PostgreSQL, for several machines that share profiles and lockouts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict

from dialogauth.domain.errors import Unavailable
from dialogauth.store.database import PATIENCE, Row

_WRITERS_LOCK = int.from_bytes(b"dialog")
_SECONDS_TO_CONNECT = 5
_BAD_URL = (
    "The `database` setting is not a URL like postgresql://USER@HOST/NAME. "
    "Within any part of it, write @ as %40, / as %2F and % as %25."
)


class PostgresConnection:
    serial_key = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"

    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self._cursor = connection.cursor(binary=True)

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
        self.name = f"postgresql://{parts.get('host', '')}/{parts.get('dbname', '')}"

    def exists(self) -> bool:
        """An administrator creates the database, and `transaction` says if they have not."""
        return True

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[PostgresConnection]:
        with self._connect() as driver:
            connection = PostgresConnection(driver)
            if write:
                # Only at this level does a writer see the work of the one it waited for.
                connection.run("BEGIN ISOLATION LEVEL READ COMMITTED")
                connection.run("SELECT pg_advisory_xact_lock(?)::text", _WRITERS_LOCK)
            else:
                connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection
            driver.commit()

    def scrub(self, tables: Sequence[str]) -> None:
        with self._connect() as driver:
            driver.execute(f"VACUUM FULL {', '.join(tables)}")

    @contextmanager
    def _connect(self) -> Iterator[psycopg.Connection[Row]]:
        try:
            with psycopg.connect(
                self._url,
                autocommit=True,
                client_encoding="UTF8",
                connect_timeout=self._timeout,
                tcp_user_timeout=PATIENCE * 1000,
            ) as driver:
                # A machine that freezes in mid-transaction must not lock the others out.
                driver.execute(
                    f"SET lock_timeout = '{PATIENCE}s';"
                    f"SET idle_in_transaction_session_timeout = '{PATIENCE // 2}s'"
                )
                yield driver
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error).partition("\n")[0]
            raise Unavailable(
                f"The store {self.name} cannot be used: {cause.rstrip('.')}. "
                "Check the server and the `database` setting."
            ) from None
