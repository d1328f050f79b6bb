"""The tables, read and written as typed records within one transaction."""

import dataclasses
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from dialogauth.domain.errors import UnknownUser
from dialogauth.domain.profile import Profile, Recording
from dialogauth.store.databases.erasure import ERASABLE
from dialogauth.store.databases.interface import Connection
from dialogauth.store.events import Entry, Event, this_actor
from dialogauth.store.history import History
from dialogauth.store.records import Account, Draft, Person
from dialogauth.store.sealing import Damaged, seal, unseal

AUDIT_COLUMNS = "at, name, event, via, actor, detail"
Shape = TypeVar("Shape")

_RECORD_TABLES = {
    "account": "accounts",
    "profile": "profiles",
    "draft": "drafts",
    "history": "histories",
}
SCHEMA = {
    "store_format": "version INTEGER NOT NULL, key_check BYTEA NOT NULL",
    **dict.fromkeys(_RECORD_TABLES.values(), "name TEXT PRIMARY KEY, sealed BYTEA NOT NULL"),
    **dict.fromkeys(
        ("recordings", "draft_recordings"),
        "name TEXT, number INTEGER, sealed BYTEA NOT NULL, PRIMARY KEY (name, number)",
    ),
    "logins": "id TEXT PRIMARY KEY, name TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL, "
    "via TEXT NOT NULL, detail TEXT NOT NULL, sealed BYTEA NOT NULL",
    "audit": "id {serial_key}, at DOUBLE PRECISION NOT NULL, name TEXT NOT NULL, "
    "event TEXT NOT NULL, via TEXT NOT NULL, actor TEXT NOT NULL, detail TEXT NOT NULL",
}
_AUDIO_TABLES = {Account: "recordings", Draft: "draft_recordings"}


def create_tables(connection: Connection) -> None:
    for table in SCHEMA:
        _create_table(connection, table)
    connection.run("CREATE INDEX audit_by_name ON audit (name, id)")


def _create_table(connection: Connection, table: str) -> None:
    columns = SCHEMA[table].format(serial_key=connection.serial_key)
    connection.run(f"CREATE TABLE {table} ({columns})")
    if table in ERASABLE and table in _RECORD_TABLES.values():
        connection.prepare_erasure([table])


class Tables:
    """Every `user` here has been through `user_name`."""

    def __init__(self, connection: Connection, key: bytes, names: Set[str]) -> None:
        self.connection = connection
        self.names = set(names)
        """An older store lacks some tables until there is something to write in them."""
        self._key = key

    @cached_property
    def now(self) -> float:
        return self.connection.now()

    def users(self) -> list[str]:
        return sorted(str(name) for (name,) in self.connection.run("SELECT name FROM accounts"))

    def has(self, user: str) -> bool:
        return bool(self.connection.run("SELECT 1 FROM accounts WHERE name = ?", user))

    def account(self, user: str) -> Account:
        if account := self._get("account", self._key, user, Account):
            return account
        raise UnknownUser(user)

    def accounts(self) -> dict[str, Account | None]:
        return self._all("account", Account)

    def put_account(self, user: str, account: Account) -> None:
        self._put("account", self._key, user, account)

    def profile(self, user: str, account: Account) -> Profile:
        if profile := self._get("profile", account.key, user, Profile):
            return profile
        raise Damaged(("profile", user))

    def put_profile(self, user: str, account: Account, profile: Profile) -> None:
        account.engine = profile.engine
        account.keep_pins(profile.secrets)
        self._put("profile", account.key, user, dataclasses.replace(profile, user=user))

    def draft(self, user: str) -> Draft | None:
        return self._get("draft", self._key, user, Draft)

    def drafts(self) -> dict[str, Draft | None]:
        return self._all("draft", Draft)

    def put_draft(self, user: str, draft: Draft) -> None:
        self._put("draft", self._key, user, draft)

    def require_table(self, name: str) -> None:
        if name not in self.names:
            _create_table(self.connection, name)
            self.names.add(name)

    @property
    def keeps_histories(self) -> bool:
        return "histories" in self.names

    def history(self, user: str) -> History | None:
        return self._get("history", self._key, user, History) if self.keeps_histories else None

    def histories(self) -> dict[str, History | None]:
        return self._all("history", History) if self.keeps_histories else {}

    def put_history(self, user: str, history: History) -> None:
        self.require_table("histories")
        self._put("history", self._key, user, history)

    def erase_history(self, user: str) -> bool:
        return self.keeps_histories and self._delete(user, "histories")

    def recordings(self, user: str, owner: Account | Draft) -> list[Recording]:
        query = f"SELECT number, sealed FROM {_AUDIO_TABLES[type(owner)]} WHERE name = ?"
        sealed: dict[int, bytes] = dict(self.connection.run(query, user))
        return [
            unseal(owner.key, ("recording", user, number), sealed.get(number), Recording)
            for number in range(owner.recordings)
        ]

    def append_recordings(
        self, user: str, owner: Account | Draft, recordings: Sequence[Recording]
    ) -> None:
        """The owner counts its recordings, so that a missing one shows. Put it afterwards."""
        self.connection.run_many(
            f"INSERT INTO {_AUDIO_TABLES[type(owner)]} VALUES (?, ?, ?)",
            (
                (user, number, seal(owner.key, ("recording", user, number), recording))
                for number, recording in enumerate(recordings, owner.recordings)
            ),
        )
        owner.recordings += len(recordings)

    def person(self, user: str) -> Person:
        account = self.account(user)
        return Person(account, self.profile(user, account), self.recordings(user, account))

    def put_person(self, user: str, person: Person) -> None:
        """The name must be free."""
        person.account.recordings = 0
        self.append_recordings(user, person.account, person.recordings)
        self.put_profile(user, person.account, person.profile)
        self.put_account(user, person.account)

    def erase(self, user: str) -> bool:
        """Tell whether there was anything to erase. Damaged records go too."""
        self._delete(user, *self.names & {"logins"})
        return self._delete(user, "accounts", "profiles", "recordings") | self.erase_draft(user)

    def erase_draft(self, user: str) -> bool:
        return self._delete(user, "drafts", "draft_recordings")

    def log(self, event: Event, user: str = "", via: str = "", detail: str = "") -> None:
        self.append_entries([Entry(self.now, user, event.value, via, this_actor(), detail)])

    def append_entries(self, entries: Iterable[Entry]) -> None:
        statement = f"INSERT INTO audit ({AUDIT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
        self.connection.run_many(statement, entries)

    def _get(self, kind: str, key: bytes, user: str, shape: type[Shape]) -> Shape | None:
        rows = self.connection.run(
            f"SELECT sealed FROM {_RECORD_TABLES[kind]} WHERE name = ?", user
        )
        return unseal(key, (kind, user), rows[0][0], shape) if rows else None

    def _all(self, kind: str, shape: type[Shape]) -> dict[str, Shape | None]:
        """A damaged record is None, so that it does not hide the rest."""
        records: dict[str, Shape | None] = {}
        for name, sealed in self.connection.run(f"SELECT name, sealed FROM {_RECORD_TABLES[kind]}"):
            records[str(name)] = None
            with suppress(Damaged):
                records[str(name)] = unseal(self._key, (kind, name), sealed, shape)
        return records

    def _put(self, kind: str, key: bytes, user: str, value: object) -> None:
        self.connection.run(
            f"INSERT INTO {_RECORD_TABLES[kind]} VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET sealed = excluded.sealed",
            user,
            seal(key, (kind, user), value),
        )

    def _delete(self, user: str, *tables: str) -> bool:
        found = False
        for table in tables:
            if self.connection.run(f"SELECT 1 FROM {table} WHERE name = ? LIMIT 1", user):
                found = True
                self.connection.run(f"DELETE FROM {table} WHERE name = ?", user)
                if table in ERASABLE:
                    self.connection.note_erasure(table)
        return found
