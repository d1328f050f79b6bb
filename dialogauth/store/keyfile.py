"""The store's key: 64 hexadecimal digits in a file that only its owner can read."""

import os
import shlex
from pathlib import Path

from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.files import read_text, write_privately
from dialogauth.store.sealing import KEY_BYTES, new_key

_GROUP_AND_OTHERS = 0o077
_HAS_MODES = os.name == "posix"


def read_key(path: Path) -> bytes:
    if not path.exists():
        raise Unavailable(f"The key {path} is missing. Put it back: no other key opens the store.")
    if _HAS_MODES and path.stat().st_mode & _GROUP_AND_OTHERS:
        raise Unavailable(
            f"The key {path} is open to other users. Run `chmod 600 {shlex.quote(str(path))}`."
        )
    try:
        key = bytes.fromhex(read_text(path))
    except BadInput as error:
        raise Unavailable(f"The key {error}") from None
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise Unavailable(f"{path} is not a dialogauth key. Put back your copy of the key.")
    return key


def create_key(path: Path) -> None:
    write_privately(path, f"{new_key().hex()}\n".encode())
    if _HAS_MODES:
        # After a power cut, a store must not be found without the key that sealed it.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
