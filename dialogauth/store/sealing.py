"""Authenticated encryption of one record, bound to the place where it belongs."""

import secrets
from typing import TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from dialogauth.domain.errors import Unavailable

FORMAT = 1
KEY_BYTES = 32
_NONCE_BYTES = 12
Shape = TypeVar("Shape")
Place = tuple[str | int, ...]
"""What a record is and whose it is, such as `("profile", "mei")`."""


class Damaged(Unavailable):
    """A record is missing, or is not what was written in that place."""

    def __init__(self, place: Place) -> None:
        kind, owner = place[:2]
        super().__init__(
            f"The stored {kind} of {owner!r} is damaged or has been altered. "
            "Restore a backup, or enrol again with --replace."
        )


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def seal(key: bytes, place: Place, value: object) -> bytes:
    """The format version, a nonce, then the value as MessagePack under AES-256-GCM."""
    version, nonce = bytes([FORMAT]), secrets.token_bytes(_NONCE_BYTES)
    plain = msgspec.msgpack.encode(value)
    return version + nonce + AESGCM(key).encrypt(nonce, plain, _context(version, place))


def unseal(key: bytes, place: Place, sealed: object, shape: type[Shape]) -> Shape:
    if not isinstance(sealed, bytes):
        raise Damaged(place)
    version, nonce, body = sealed[:1], sealed[1 : 1 + _NONCE_BYTES], sealed[1 + _NONCE_BYTES :]
    try:
        plain = AESGCM(key).decrypt(nonce, body, _context(version, place))
        return msgspec.msgpack.decode(plain, type=shape)
    except (InvalidTag, ValueError, msgspec.DecodeError):
        raise Damaged(place) from None


def _context(version: bytes, place: Place) -> bytes:
    return version + msgspec.msgpack.encode(place)
