"""Deleting or replacing an enrolment, and restoring a copy of one safely."""

from contextlib import suppress

from dialogauth.domain.errors import UnknownUser
from dialogauth.store.events import HISTORIES_KEPT, UNFINISHED, Event
from dialogauth.store.history import Gap, History
from dialogauth.store.records import Account, Person
from dialogauth.store.sealing import Damaged
from dialogauth.store.tables import Tables

DEPARTURE_ENTRY = (
    f"event IN ('{Event.REPLACED}', '{Event.IMPORTED}', '{Event.DELETED}') "
    f"AND detail <> '{UNFINISHED}'"
)
"""The SQL test for an audit entry which shows that an enrolment may have gone."""


def history_of(tables: Tables, user: str) -> History:
    """A name's history. If none was kept, the audit trail shows whether one was lost."""
    try:
        if history := tables.history(user):
            return history
    except Damaged:
        return History(gap=Gap.EVERYTHING)
    query = f"SELECT DISTINCT event FROM audit WHERE name = ? AND {DEPARTURE_ENTRY}"
    events = {event for (event,) in tables.connection.run(query, user)}
    if Event.DELETED in events:
        return History(gap=Gap.EVERYTHING)
    return History(gap=Gap.CODES if events else Gap.NONE)


def retire(tables: Tables, user: str, successor: Account | None = None) -> bool:
    """Erase everything of a user but their history, and tell whether there was anything."""
    if tables.has(user):
        history = history_of(tables, user)
        history.departures += 1
        try:
            account = tables.account(user)
        except Damaged:
            history.gap = Gap.EVERYTHING
        else:
            history.retire(account)
            if successor:
                successor.disabled = account.disabled
        tables.put_history(user, history)
    return tables.erase(user)


def put_back(tables: Tables, user: str, person: Person) -> None:
    """A copy revives no code, lifts no lock and enables nobody. In doubt, it fails closed."""
    copy = person.account
    with suppress(Damaged, UnknownUser):
        copy.accepted_at = tables.account(user).accepted_at or copy.accepted_at
    retire(tables, user)
    history = history_of(tables, user)
    remembered = history != History()
    gap = max(history.gap, _gap_in_trail(tables, user, copy))
    history.reinstate(copy, set(person.profile.secrets), gap)
    if remembered:
        tables.put_history(user, history)
    tables.put_person(user, person)


def absorb(tables: Tables, user: str, carried: History) -> None:
    """Take in a history that a backup carries, so that it survives a move to a new store."""
    history = history_of(tables, user)
    if gap := Gap.EVERYTHING if _forgot_since(tables, 0) else history.gap:
        # Its codes may have been used since, in a past that this store no longer knows.
        carried = History(gap=max(gap, carried.gap))
    with suppress(Damaged, UnknownUser):
        carried.codes.pop(tables.account(user).enrolment_id, None)
    history.absorb(carried, unknown_name=history == History())
    tables.put_history(user, history)


def _gap_in_trail(tables: Tables, user: str, copy: Account) -> Gap:
    if _forgot_since(tables, copy.enrolled_at):
        return Gap.EVERYTHING
    query = "SELECT 1 FROM audit WHERE name = ? AND event = ? AND at = ?"
    enrolled_here = tables.connection.run(query, user, Event.ENROLLED.value, copy.enrolled_at)
    return Gap.CODES if enrolled_here else Gap.NONE


def _forgot_since(tables: Tables, moment: float) -> bool:
    """Whether `audit --erase` may have removed someone's past. Its note does not say whose."""
    query = "SELECT detail FROM audit WHERE name = '' AND event = ? AND at >= ?"
    notes = tables.connection.run(query, Event.AUDIT_ERASED.value, moment)
    return any(not str(detail).endswith(HISTORIES_KEPT) for (detail,) in notes)
