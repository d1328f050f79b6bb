"""Each person's failures and latest logins, as the audit trail has them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.store.events import FROM
from dialogauth.store.logins.diagnoses import diagnosis_in
from dialogauth.store.tables import Tables

_LATEST_LOGINS = 10
_ABANDONED = Diagnosis(Cause.ABANDONED)
_NEW_ANSWERS = ("edited", "replaced", "enrolled")
_TROUBLES = f"""
    SELECT id, name, event, via, actor, detail FROM audit WHERE at >= ?
    AND event IN {("rejected", "abandoned", "refused", "extended", *_NEW_ANSWERS)} ORDER BY id
"""
_LATEST = """
    SELECT id, event, via, actor FROM audit WHERE name = ? AND id > ? AND at >= ?
    AND event IN ('started', 'accepted', 'rejected', 'abandoned') ORDER BY id DESC LIMIT ?
"""


@dataclass
class Activity:
    latest: list[Diagnosis | None] = field(default_factory=list)
    """The last logins since their profile changed. None stands for an acceptance."""
    sources_by_sign: dict[Sign, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Of the failures since their answers last changed."""
    failed_from: Counter[str] = field(default_factory=Counter)
    admitted_from: set[str] = field(default_factory=set)
    """In the latest logins. `admissions` gives them all."""


def read_activity(tables: Tables, since: float) -> dict[str, Activity]:
    """Most entries are of logins that went well, so only the latest of those are read."""
    accounts = {user: account for user, account in tables.accounts().items() if account}
    people = {user: Activity() for user in accounts}
    cured_at, diagnoses = dict.fromkeys(people, 0), dict[int, Diagnosis]()
    for id_, user, event, via, actor, detail in tables.connection.run(_TROUBLES, since):
        if (activity := people.get(user)) is None:
            continue
        if event == "extended" or event in _NEW_ANSWERS:
            cured_at[user] = id_
            if event in _NEW_ANSWERS:
                activity.sources_by_sign.clear()
            continue
        activity.failed_from[source := _source(via, actor)] += 1
        if diagnosis := diagnosis_in(detail, accounts[user].key, user):
            diagnoses[id_] = diagnosis
            activity.sources_by_sign[diagnosis.sign].append(source)

    for user, activity in people.items():
        ended = 0
        rows = tables.connection.run(_LATEST, user, cured_at[user], since, 2 * _LATEST_LOGINS)
        for id_, event, via, actor in rows:
            ended += -1 if event == "started" else 1
            if event == "accepted":
                activity.latest.append(None)
                activity.admitted_from.add(_source(via, actor))
            elif id_ in diagnoses:
                activity.latest.append(diagnoses[id_])
            elif ended < 0:  # A login that was killed has a start and no end.
                ended = 0
                activity.latest.append(_ABANDONED)
                activity.failed_from[_source(via, actor)] += 1
        del activity.latest[_LATEST_LOGINS:]
    return people


def admissions(tables: Tables, user: str, since: float) -> set[str]:
    query = (
        "SELECT DISTINCT via, actor FROM audit WHERE name = ? AND event = 'accepted' AND at >= ?"
    )
    return {_source(*row) for row in tables.connection.run(query, user, since)}


def _source(via: str, actor: str) -> str:
    return via.partition(FROM)[2] or actor
