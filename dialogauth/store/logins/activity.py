"""Each person's latest logins, as the audit trail has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.store.databases.interface import Row
from dialogauth.store.events import FROM, Event
from dialogauth.store.logins.diagnoses import diagnosis_in
from dialogauth.store.tables import Tables

_LATEST_ENTRIES = 500
"""Of each person, so that the time does not grow with the trail."""
_LATEST_LOGINS = 10
_FAILURES = {Event.REJECTED.value, Event.ABANDONED.value}
_NEW_ANSWERS = {Event.EDITED.value, Event.REPLACED.value, Event.ENROLLED.value}
_ABANDONED = Diagnosis(Cause.ABANDONED)


@dataclass
class Activity:
    since_cure: list[Diagnosis | None] = field(default_factory=list)
    """The latest logins since their profile last changed. None stands for an acceptance."""
    sources_by_sign: dict[Sign, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Of the failures since their answers last changed."""
    tried_from: Counter[str] = field(default_factory=Counter)
    admitted_from: set[str] = field(default_factory=set)


def read_activity(tables: Tables, since: float) -> dict[str, Activity]:
    query = (
        "SELECT event, via, actor, detail FROM (SELECT * FROM audit WHERE name = ? "
        "ORDER BY id DESC LIMIT ?) AS latest WHERE at >= ? ORDER BY id"
    )
    return {
        user: _follow(tables.connection.run(query, user, _LATEST_ENTRIES, since), user, account.key)
        for user, account in tables.accounts().items()
        if account
    }


def _follow(entries: Iterable[Row], user: str, key: bytes) -> Activity:
    activity = Activity()
    logins = activity.since_cure
    for event, via, actor, detail in entries:
        source = via.partition(FROM)[2] or actor
        if event == "started":
            # A login that was killed has no end, so each stands as abandoned until it has one.
            logins.append(_ABANDONED)
            activity.tried_from[source] += 1
        elif event == "accepted" or event in _FAILURES:
            # Logins may overlap, so this ends the latest that is open.
            for place in range(len(logins) - 1, -1, -1):
                if logins[place] is _ABANDONED:
                    del logins[place]
                    break
            if event == "accepted":
                logins.append(None)
                activity.admitted_from.add(source)
            elif diagnosis := diagnosis_in(detail, key, user):
                logins.append(diagnosis)
                activity.sources_by_sign[diagnosis.sign].append(source)
        elif event in _NEW_ANSWERS or event == "extended":
            logins.clear()
            if event in _NEW_ANSWERS:
                activity.sources_by_sign.clear()
    del logins[:-_LATEST_LOGINS]
    return activity
