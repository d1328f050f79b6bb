"""Who is struggling to log in, and what looks like an attack, from the audit trail."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.service.home import Home
from dialogauth.store.logins.activity import Activity, admissions, read_activity
from dialogauth.store.logins.suspension import sweep

DAYS = 30
_FEWEST_FAILURES = 3
_STRUGGLING = 0.3
"""The share of a person's latest logins that failed."""
_FEWEST_GUESSES = 2
_FEWEST_ACCOUNTS = 3
_HOSTILE = (Sign.LEAKED, Sign.STRANGER)
_CURES = {
    Cause.VOICE: "Add recordings of how they sound now: `dialogauth enrol {} --add`.",
    Sign.NEW_MICROPHONE: "Add recordings from that microphone: `dialogauth enrol {} --add`.",
    Cause.ANSWERS: "Change the answers that fail, or add wordings: `dialogauth edit {}`.",
    Cause.CHALLENGE: "Have them read just the words, alone. Then try `dialogauth enrol {} --add`.",
    Cause.SOUND: "Check the microphone and the noise at their desk with `dialogauth doctor`.",
    Cause.ABANDONED: "Ask why they leave. If an answer is forgotten, run `dialogauth edit {}`.",
}


@dataclass(frozen=True)
class Struggle:
    user: str
    failed: int
    logins: int
    cause: Cause | Literal[Sign.NEW_MICROPHONE]
    cure: str


@dataclass(frozen=True)
class Alert:
    kind: Literal["leaked-answers", "guessing-voice", "impostor", "many-accounts"]
    users: tuple[str, ...]
    sources: tuple[str, ...]
    attempts: int
    advice: str


@dataclass(frozen=True)
class Report:
    days: float
    struggling: list[Struggle]
    alerts: list[Alert]


def make_report(home: Home, days: float = DAYS) -> Report:
    vault = home.store.vault
    with vault.writing() as tables:
        sweep(tables)
    with vault.reading() as tables:
        people = read_activity(tables, since := tables.now - days * 24 * 3600)
        for user in {user for suspected in _sprays(people) for user in suspected.users}:
            people[user].admitted_from = admissions(tables, user, since)
    struggling = filter(None, (_struggle(user, each) for user, each in people.items()))
    alerts = [alert for user, each in people.items() for alert in _alerts(user, each)]
    return Report(days, sorted(struggling, key=lambda s: -s.failed), [*alerts, *_sprays(people)])


def _struggle(user: str, activity: Activity) -> Struggle | None:
    """An impostor's failures are not the owner's, and those before a cure no longer matter."""
    logins = [each for each in activity.latest if not each or each.sign not in _HOSTILE]
    failures = [each for each in logins if each]
    if len(failures) < max(_FEWEST_FAILURES, _STRUGGLING * len(logins)):
        return None
    ((cause, _),) = Counter(map(_likely_cause, failures)).most_common(1)
    cure = _CURES[cause].format(shlex.quote(user))
    return Struggle(user, len(failures), len(logins), cause, cure)


def _likely_cause(diagnosis: Diagnosis) -> Cause | Literal[Sign.NEW_MICROPHONE]:
    new = diagnosis == Diagnosis(Cause.VOICE, Sign.NEW_MICROPHONE)
    return Sign.NEW_MICROPHONE if new else diagnosis.cause


def _alerts(user: str, activity: Activity) -> Iterator[Alert]:
    """Changing the answers ends them."""
    name, sources = shlex.quote(user), activity.sources_by_sign
    if leaks := sources[Sign.LEAKED]:
        advice = f"Another voice gave right answers. Change them: `dialogauth edit {name}`."
        yield Alert("leaked-answers", (user,), _distinct(leaks), len(leaks), advice)
    if len(guesses := sources[Sign.GUESSED]) >= _FEWEST_GUESSES:
        advice = (
            "Their voice gave only wrong answers. If that was not them, it was a recording or a "
            f"clone. If it was, run `dialogauth edit {name}`."
        )
        yield Alert("guessing-voice", (user,), _distinct(guesses), len(guesses), advice)
    if len(tries := sources[Sign.STRANGER]) >= _FEWEST_FAILURES:
        advice = "Another voice keeps trying, without the answers. Find out who it is."
        yield Alert("impostor", (user,), _distinct(tries), len(tries), advice)


def _sprays(people: Mapping[str, Activity]) -> Iterator[Alert]:
    """A shared terminal also sees many accounts, but most of those get in."""
    barred: dict[str, Counter[str]] = defaultdict(Counter)
    admitted = Counter(source for each in people.values() for source in each.admitted_from)
    for user, activity in people.items():
        for source in activity.failed_from.keys() - activity.admitted_from:
            barred[source][user] = activity.failed_from[source]
    for source, users in barred.items():
        if len(users) >= _FEWEST_ACCOUNTS and len(users) > admitted[source]:
            advice = "One source tried several accounts, and got into none of these. Block it."
            yield Alert("many-accounts", tuple(sorted(users)), (source,), users.total(), advice)


def _distinct(sources: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(sources)))
