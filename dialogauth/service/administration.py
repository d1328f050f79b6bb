"""Looking after enrolled people. Nothing here reveals an answer."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from dialogauth.domain.errors import BadInput, UnknownUser
from dialogauth.domain.evidence import Seconds
from dialogauth.service.home import Home
from dialogauth.store.events import Event
from dialogauth.store.names import user_name
from dialogauth.store.records import Account
from dialogauth.store.tables import KEY_TABLES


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
    with _changing(home, user, Event.DISABLED if disabled else Event.ENABLED) as account:
        account.disabled = disabled


def unlock(home: Home, user: str) -> None:
    with _changing(home, user, Event.UNLOCKED) as account:
        account.clear_failures()


def issue_codes(home: Home, user: str) -> list[str]:
    with _changing(home, user, Event.CODES_ISSUED) as account:
        return account.issue_codes()


def delete(home: Home, user: str) -> None:
    user, vault = user_name(user), home.store.vault
    with vault.writing() as tables:
        if not tables.erase(user):
            raise UnknownUser(user)
        tables.log(Event.DELETED, user)
    vault.database.scrub(KEY_TABLES)


def delete_unfinished(home: Home, user: str) -> None:
    user, vault = user_name(user), home.store.vault
    with vault.writing() as tables:
        if not tables.erase_draft(user):
            raise BadInput(f"{user!r} has no unfinished enrolment. See `dialogauth users list`.")
        tables.log(Event.DELETED, user, detail="unfinished enrolment")
    vault.database.scrub(KEY_TABLES)


@contextmanager
def _changing(home: Home, user: str, event: Event) -> Iterator[Account]:
    user = user_name(user)
    with home.store.vault.writing() as tables:
        account = tables.account(user)
        yield account
        tables.put_account(user, account)
        tables.log(event, user)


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
