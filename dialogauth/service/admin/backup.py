"""Copying a whole store, or one person, to a file and back, between any two databases."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dialogauth.domain.errors import BadInput, UnknownUser
from dialogauth.domain.progress import track
from dialogauth.service.home import Home
from dialogauth.store.archive import Part, read_archive, write_archive
from dialogauth.store.audit import Selection, read_pages
from dialogauth.store.databases.erasure import Remnant
from dialogauth.store.departures import absorb, history_of, put_back, retire
from dialogauth.store.events import Event
from dialogauth.store.history import Gap, History
from dialogauth.store.keyfile import read_key
from dialogauth.store.names import user_name
from dialogauth.store.records import Person
from dialogauth.store.sealing import Damaged
from dialogauth.store.tables import Tables

SHORTEST_PASSPHRASE = 12


@dataclass
class Contents:
    users: list[str] = field(default_factory=list)
    entries: int = 0
    damaged: list[str] = field(default_factory=list)
    """Users who had to be left out."""


@dataclass
class Restored(Contents):
    without_codes: list[str] = field(default_factory=list)
    """Users none of whose recovery codes is known to be unused."""
    disabled: list[str] = field(default_factory=list)
    """Users who came back disabled, though their copy was not."""
    remnants: list[Remnant] = field(default_factory=list)


def back_up(home: Home, path: Path) -> Contents:
    """Each person is read in a transaction of their own, so logins go on meanwhile."""
    vault, contents = home.store.vault, Contents()
    with vault.reading() as tables:
        users = tables.users()
    if not users:
        raise BadInput(f"Nobody is enrolled in {vault.database.name}. Check --home.")

    def parts() -> Iterator[Part]:
        for user in track(users, "Backing up"):
            try:
                with vault.reading() as tables:
                    person = tables.person(user)
            except Damaged:
                contents.damaged.append(user)
            except UnknownUser:
                continue  # Deleted since the list was made.
            else:
                contents.users.append(user)
                yield Part(person)
        with vault.reading() as tables:
            histories = tables.histories()
        for user, history in histories.items():
            yield Part(histories={user: history or History(gap=Gap.EVERYTHING)})
        for page in read_pages(vault, Selection()):
            contents.entries += len(page)
            yield Part(entries=page)

    write_archive(path, "backup", read_key(vault.key_file), parts())
    with vault.writing() as tables:
        tables.log(Event.BACKED_UP, detail=f"users: {len(contents.users)}")
    vault.database.scrub()
    return contents


def check_backup(home: Home, path: Path, key_file: Path | None) -> Contents:
    contents = Contents()
    for part in track(_backup_parts(home, path, key_file), "Checking"):
        contents.users += [part.person.profile.user] if part.person else []
        contents.entries += len(part.entries)
    return contents


def restore(home: Home, path: Path, key_file: Path | None, *, replace: bool) -> Restored:
    """Make the store's users those of the backup, all at once. No audit entry is lost."""
    contents, vault = check_backup(home, path, key_file), home.store.vault
    restored = Restored(entries=contents.entries)
    with vault.writing(create=True) as tables:
        if (present := tables.users()) and not replace:
            raise BadInput(
                f"The store already has users ({len(present)}). "
                "Use --replace to put those of the backup in their place."
            )
        for user in set(present) - set(contents.users):
            retire(tables, user)
            tables.log(Event.DELETED, user, detail="not in the backup")
        oldest = tables.connection.run("SELECT min(at) FROM audit")[0][0] or math.inf
        for part in track(_backup_parts(home, path, key_file), "Restoring"):
            if part.person:
                _put_back(tables, part.person, restored)
            for user, history in part.histories.items():
                absorb(tables, user_name(user), history)
            tables.append_entries(entry for entry in part.entries if entry.at < oldest)
        tables.log(Event.RESTORED, detail=f"users: {len(contents.users)}")
    restored.remnants = vault.database.scrub()
    return restored


def export_user(home: Home, user: str, path: Path, passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise BadInput(f"The passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
    user = user_name(user)
    with home.store.vault.writing() as tables:
        person = tables.person(user)
        # Logged first, so that no copy leaves unrecorded.
        tables.log(Event.EXPORTED, user)
    write_archive(path, "export", _encode(passphrase), [Part(person)])


def import_user(
    home: Home, path: Path, passphrase: str, *, replace: bool, expected: str | None = None
) -> Restored:
    """Whoever made the file chose the name in it, so a caller can say whom it expects."""
    people = [part.person for part in read_archive(path, "export", _encode(passphrase))]
    if len(people) != 1 or not (person := people[0]):
        raise BadInput(f"{path} does not hold exactly one user.")
    user = user_name(person.profile.user)
    if expected is not None and user != user_name(expected):
        raise BadInput(f"{path} holds {user!r}, not {expected!r}. Nothing was imported.")
    restored, vault = Restored(), home.store.vault
    with vault.writing(create=True) as tables:
        if tables.has(user) and not replace:
            raise BadInput(f"{user!r} is already enrolled. Use --replace to overwrite them.")
        _put_back(tables, person, restored)
        # Without a history, the entry below would suggest that one had been lost.
        tables.put_history(user, history_of(tables, user))
        tables.log(Event.IMPORTED, user)
    restored.remnants = vault.database.scrub()
    return restored


def _put_back(tables: Tables, person: Person, restored: Restored) -> None:
    user, account = user_name(person.profile.user), person.account
    was_disabled = account.disabled
    put_back(tables, user, person)
    restored.users.append(user)
    if not account.codes:
        restored.without_codes.append(user)
    if account.disabled and not was_disabled:
        restored.disabled.append(user)


def _backup_parts(home: Home, path: Path, key_file: Path | None) -> Iterator[Part]:
    key_file = key_file or home.store.vault.key_file
    if not key_file.exists():
        raise BadInput(f"There is no key at {key_file}. Give the backup's key with --key.")
    return read_archive(path, "backup", read_key(key_file))


def _encode(passphrase: str) -> bytes:
    return unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
