"""A database and its key together. Each transaction first checks the format and the key."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from dialogauth.domain.errors import Unavailable
from dialogauth.store.databases.interface import Connection, Database
from dialogauth.store.databases.sqlite import Sqlite, scratch_connection
from dialogauth.store.keyfile import create_key, read_key
from dialogauth.store.sealing import FORMAT, Damaged, new_key, seal, unseal
from dialogauth.store.tables import SCHEMA, Tables, create_tables

_KEY_CHECK = ("key check", "store")


class Vault:
    """Each transaction has a connection to itself, so any thread may use it."""

    def __init__(self, location: Path | str, key_file: Path) -> None:
        self._location = location
        self.key_file = key_file

    @cached_property
    def database(self) -> Database:
        if isinstance(self._location, Path):
            return Sqlite(self._location)
        try:
            from dialogauth.store.databases.postgres import Postgres
        except ImportError:
            raise Unavailable(
                "A PostgreSQL store needs its driver. Install `dialogauth[postgres]`."
            ) from None
        return Postgres(self._location)

    def reading(self) -> AbstractContextManager[Tables]:
        return self._transaction(write=False, create=False)

    def writing(self, *, create: bool = False) -> AbstractContextManager[Tables]:
        """Without `create`, a store that does not exist is empty, and stays absent."""
        return self._transaction(write=True, create=create)

    @contextmanager
    def _transaction(self, *, write: bool, create: bool) -> Iterator[Tables]:
        try:
            if create or self.database.exists():
                with self.database.transaction(write=write) as connection:
                    if names := connection.tables() & SCHEMA.keys():
                        yield Tables(connection, self._checked_key(connection), names)
                        return
                    if create:
                        yield Tables(connection, self._set_up(connection), SCHEMA.keys())
                        return
        except OSError as error:
            raise Unavailable(
                f"The store {self.database.name} cannot be used: {error.strerror}. "
                "Check its folder, its key and the free space."
            ) from None
        with scratch_connection() as scratch:
            create_tables(scratch)
            yield Tables(scratch, new_key(), SCHEMA.keys())

    def _set_up(self, connection: Connection) -> bytes:
        create_tables(connection)
        if not self.key_file.exists():
            create_key(self.key_file)
        key = read_key(self.key_file)
        connection.run("INSERT INTO store_format VALUES (?, ?)", FORMAT, seal(key, _KEY_CHECK, ""))
        return key

    def _checked_key(self, connection: Connection) -> bytes:
        name = self.database.name
        rows = connection.run("SELECT * FROM store_format")
        versions = [row[0] for row in rows]
        if any(isinstance(version, int) and version > FORMAT for version in versions):
            raise Unavailable(
                f"The store {name} was made by a newer dialogauth (format {versions[0]}; "
                f"this one reads {FORMAT}). Upgrade dialogauth."
            )
        if versions != [FORMAT]:
            raise Unavailable(f"The store {name} is damaged. Move it aside and restore a backup.")
        key = read_key(self.key_file)
        try:
            unseal(key, _KEY_CHECK, rows[0][-1], str)
        except Damaged:
            raise Unavailable(
                f"The key {self.key_file} does not open the store {name}. "
                "Put back the right key or, if the store is damaged, restore a backup."
            ) from None
        return key
