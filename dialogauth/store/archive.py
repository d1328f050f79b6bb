"""The encrypted file that `backup` and `users export` write, streamed part by part.

It is a heading, a salt, then sealed parts, each after its length. A part is bound to its
number and the last one says so, so none can be changed, moved or dropped unnoticed.
"""

import hashlib
import hmac
import itertools
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec

from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.store.events import Entry
from dialogauth.store.history import History
from dialogauth.store.records import Person
from dialogauth.store.sealing import FORMAT, KEY_BYTES, Damaged, seal, unseal

Kind = Literal["backup", "export"]
"""A backup is locked with the store's key, and an export with a passphrase."""

_SALT_BYTES, _LENGTH_BYTES = 16, 4
_LARGEST_PART = 256_000_000
_READERS = {b"backup": "dialogauth restore", b"export": "dialogauth users import"}
_WRONG_SECRET = {
    "backup": "this key. Give the key of the store that it came from with --key",
    "export": "this passphrase. Check it and try again",
}


class Part(msgspec.Struct, omit_defaults=True):
    person: Person | None = None
    entries: list[Entry] = []
    histories: dict[str, History] = {}
    last: bool = False


def write_archive(path: Path, kind: Kind, secret: bytes, parts: Iterable[Part]) -> None:
    """Write a new private file. A file that exists is never overwritten."""
    salt = secrets.token_bytes(_SALT_BYTES)
    key = _derive(kind, secret, salt)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise BadInput(f"{path} cannot be created: {error.strerror}. Choose another.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(f"dialogauth {kind} {FORMAT}\n".encode() + salt)
            for number, part in enumerate(itertools.chain(parts, [Part(last=True)])):
                sealed = seal(key, (kind, number), part)
                file.write(len(sealed).to_bytes(_LENGTH_BYTES) + sealed)
            file.flush()
            os.fsync(descriptor)
    except BaseException as error:
        path.unlink()
        if isinstance(error, OSError):
            raise Unavailable(f"{path} cannot be written: {error.strerror}.") from None
        raise


def read_archive(path: Path, kind: Kind, secret: bytes) -> Iterator[Part]:
    try:
        with path.open("rb") as file:
            _check_heading(path, kind, file.readline(64))
            yield from _parts(path, kind, file, _derive(kind, secret, file.read(_SALT_BYTES)))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def _check_heading(path: Path, kind: Kind, heading: bytes) -> None:
    match heading.split():
        case [b"dialogauth", found, version] if found in _READERS and version.isdigit():
            if found != kind.encode():
                raise BadInput(f"{path} is read by `{_READERS[found]}`.")
            if int(version) > FORMAT:
                raise BadInput(f"{path} was made by a newer dialogauth. Upgrade dialogauth.")
        case _:
            raise BadInput(f"{path} is not a dialogauth {kind}.")


def _parts(path: Path, kind: Kind, file: BinaryIO, key: bytes) -> Iterator[Part]:
    for number in itertools.count():
        length = int.from_bytes(file.read(_LENGTH_BYTES))
        sealed = file.read(min(length, _LARGEST_PART))
        try:
            part = unseal(key, (kind, number), sealed if len(sealed) == length else None, Part)
        except Damaged:
            if number == 0 and 0 < length == len(sealed):
                raise BadInput(f"{path} does not open with {_WRONG_SECRET[kind]}.") from None
            raise BadInput(f"{path} is damaged or cut short. Use another copy.") from None
        if part.last:
            return
        yield part


def _derive(kind: Kind, secret: bytes, salt: bytes) -> bytes:
    if kind == "backup":
        return hmac.digest(secret, b"backup" + salt, "sha256")
    return hashlib.scrypt(secret, salt=salt, n=2**17, r=8, p=1, maxmem=2**28, dklen=KEY_BYTES)
