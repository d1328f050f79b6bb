"""Logins that wait between turns, for any process that shows their token.

A state is sealed under a key made from its token, which is not stored. So whatever remains of it
in a database's files cannot be opened.
"""

import hashlib
import hmac
import secrets

from dialogauth.domain.errors import StaleToken
from dialogauth.domain.evidence import Seconds
from dialogauth.store.events import Event
from dialogauth.store.records import Account
from dialogauth.store.sealing import Damaged, seal, unseal
from dialogauth.store.tables import Tables

_TOKEN_BYTES = 32


def suspend(
    tables: Tables, user: str, account: Account, state: bytes, life: Seconds, entry: tuple[str, str]
) -> str:
    """Give a new token. `entry` is the `via` and `detail` to audit if it is never used."""
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    sealed = seal(_key(account, token), ("login", user), state)
    tables.require_table("logins")
    tables.connection.run(
        "INSERT INTO logins VALUES (?, ?, ?, ?, ?, ?)",
        *(_id(token), user, tables.now + life, *entry, sealed),
    )
    return token


def look_up(tables: Tables, token: str) -> tuple[str, str, Account, bytes, Seconds]:
    """The user, `via`, account, state and time left. This does not spend the token."""
    query = "SELECT name, via, expires, sealed FROM logins WHERE id = ? AND expires >= ?"
    rows = tables.connection.run(query, _id(token), tables.now) if "logins" in tables.names else []
    if not rows:
        raise StaleToken
    user, via, expires, sealed = rows[0]
    account = tables.account(user)
    try:
        state = unseal(_key(account, token), ("login", user), sealed, bytes)
    except Damaged:
        raise StaleToken from None
    return user, via, account, state, expires - tables.now


def spend(tables: Tables, token: str) -> None:
    """Writers take turns, so of two that race only the first finds it."""
    if not tables.connection.run("SELECT 1 FROM logins WHERE id = ?", _id(token)):
        raise StaleToken
    tables.connection.run("DELETE FROM logins WHERE id = ?", _id(token))


def sweep(tables: Tables) -> None:
    """Remove the expired. Logins without tokens do not, so they need no right to this table."""
    if "logins" in tables.names:
        expired = "FROM logins WHERE expires < ?"
        for entry in tables.connection.run(f"SELECT name, via, detail {expired}", tables.now):
            tables.log(Event.ABANDONED, *entry)
        tables.connection.run(f"DELETE {expired}", tables.now)


def _id(token: str) -> str:
    return hashlib.sha256(str(token).encode(errors="replace")).hexdigest()


def _key(account: Account, token: str) -> bytes:
    return hmac.digest(account.key, token.encode(), "sha256")
