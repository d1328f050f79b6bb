"""Looking after enrolled people. Nothing here reveals an answer."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from dialogauth.domain.errors import BadInput, UnknownUser
from dialogauth.domain.evidence import Seconds
from dialogauth.service.home import Home
from dialogauth.store.databases.erasure import ERASABLE, Remnant
from dialogauth.store.departures import history_of, retire
from dialogauth.store.events import UNFINISHED, Event
from dialogauth.store.history import History
from dialogauth.store.names import user_name
from dialogauth.store.records import Account


@dataclass(frozen=True)
class Summary:
    user: str
    status: Literal["active", "locked", "disabled", "unfinished", "damaged"]
    engine: str | None = None
    enrolled: datetime | None = None
    last_login: datetime | None = None
    failures: int | None = None
    locked_seconds: int | None = None
    recovery_codes: int | None = None


@dataclass(frozen=True, kw_only=True)
class Details(Summary):
    languages: tuple[str, ...]
    questions: tuple[str, ...]
    recordings: int
    speech_seconds: Seconds
    models: str
    consent: str
    consented: datetime
    unfinished_enrolment: bool


def list_users(home: Home) -> list[Summary]:
    """Everyone of whom anything is kept, even if they never finished enrolling."""
    with home.store.vault.reading() as tables:
        accounts, drafts, now = tables.accounts(), tables.drafts(), tables.now
    summaries = {user: Summary(user, "unfinished") for user in drafts} | {
        user: _summarise(user, account, now) if account else Summary(user, "damaged")
        for user, account in accounts.items()
    }
    return [summaries[user] for user in sorted(summaries)]


def describe(home: Home, user: str) -> Details:
    """Opens every record of the user, and so proves that none is damaged."""
    user = user_name(user)
    with home.store.vault.reading() as tables:
        person, unfinished, now = tables.person(user), user in tables.drafts(), tables.now
    profile = person.profile
    return Details(
        **vars(_summarise(user, person.account, now)),
        languages=profile.languages,
        questions=tuple(profile.secrets),
        recordings=len(person.recordings),
        speech_seconds=round(profile.speech_seconds, 1),
        models=profile.fingerprint,
        consent=profile.consent,
        consented=profile.consented_at,
        unfinished_enrolment=unfinished,
    )


def set_disabled(home: Home, user: str, disabled: bool) -> None:
    with _changing(home, user, Event.DISABLED if disabled else Event.ENABLED) as (account, history):
        account.disabled = disabled
        history.disabled &= disabled


def unlock(home: Home, user: str) -> None:
    with _changing(home, user, Event.UNLOCKED) as (account, history):
        account.clear_failures()
        history.clear_failures()


def issue_codes(home: Home, user: str) -> list[str]:
    with _changing(home, user, Event.CODES_ISSUED) as (account, _):
        return account.issue_codes()


def delete(home: Home, user: str) -> list[Remnant]:
    """Give what the database's files may still hold."""
    user, vault = user_name(user), home.store.vault
    with vault.writing() as tables:
        detail = "" if tables.has(user) else UNFINISHED
        if not retire(tables, user):
            raise UnknownUser(user)
        tables.log(Event.DELETED, user, detail=detail)
    return vault.database.scrub()


def delete_unfinished(home: Home, user: str) -> list[Remnant]:
    user, vault = user_name(user), home.store.vault
    with vault.writing() as tables:
        if not tables.erase_draft(user):
            raise BadInput(f"{user!r} has no unfinished enrolment. See `dialogauth users list`.")
        tables.log(Event.DELETED, user, detail=UNFINISHED)
    return vault.database.scrub()


def scrub(home: Home, *, pause_logins: bool = False) -> list[Remnant]:
    """Finish pending erasures. With none, rewrite every table, whoever deleted from it."""
    vault = home.store.vault
    if not vault.database.pending_erasures():
        with vault.writing() as tables:
            for table in ERASABLE.keys() & tables.connection.tables():
                tables.connection.note_erasure(table)
    return vault.database.scrub(pause_logins=pause_logins)


@contextmanager
def _changing(home: Home, user: str, event: Event) -> Iterator[tuple[Account, History]]:
    user, vault = user_name(user), home.store.vault
    with vault.writing() as tables:
        account, history = tables.account(user), history_of(tables, user)
        before = copy(history)
        yield account, history
        tables.put_account(user, account)
        if history != before:
            tables.put_history(user, history)
        tables.log(event, user)
    vault.database.scrub()


def _summarise(user: str, account: Account, now: float) -> Summary:
    wait = math.ceil(account.logins.wait(now))
    return Summary(
        user,
        "disabled" if account.disabled else "locked" if wait else "active",
        account.engine,
        datetime.fromtimestamp(account.enrolled_at, UTC),
        datetime.fromtimestamp(account.accepted_at, UTC) if account.accepted_at else None,
        account.logins.failures,
        wait,
        len(account.codes),
    )
