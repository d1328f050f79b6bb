"""Tries at logging in, by voice or by recovery code. Each is counted before it is judged."""

import hmac
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Literal, Self

import msgspec
from msgspec import structs

from dialogauth.domain.decision import Past
from dialogauth.domain.diagnosis import Cause, Diagnosis, News, Sign
from dialogauth.domain.errors import Locked, Unavailable, UnknownUser
from dialogauth.domain.evidence import Outcome, Seconds
from dialogauth.domain.profile import Profile
from dialogauth.store import recovery
from dialogauth.store.events import Event
from dialogauth.store.lockout import Lockout
from dialogauth.store.logins import suspension
from dialogauth.store.logins.diagnoses import diagnosis_in, sealed_diagnosis
from dialogauth.store.records import Account
from dialogauth.store.tables import Tables
from dialogauth.store.vault import Vault

_WORDS_REMEMBERED = 900
"""Those of 150 challenges, in both languages."""
_LATEST_ENTRIES = 2000
_ENDED = "This login has already ended. Start another."
_ANSWERS_CHANGED = "The answers were changed during this login. Start again."
_Kept = tuple[bytes, tuple[str, ...], bytes]


class Attempt:
    """A spoken login. It stands as a failure until it is accepted, so a kill changes nothing."""

    def __init__(self, vault: Vault, via: str, account: Account, profile: Profile) -> None:
        self._vault, self._user, self._via, self._key = vault, profile.user, via, account.key
        self.profile = profile
        """The enrolment that this attempt was counted against."""
        self.past = Past(account.pinned, account.spare, account.last_asked, account.words)
        self.pinned = account.pinned
        """Question ids that must be asked first, in this order."""
        self.token: str | None = None
        """Once there is one, another process may take the turn, and so every turn spends it."""
        self._count: tuple[Lockout, Lockout] | None = None
        """The lockout before and after this attempt was counted."""
        self._finished = False

    @classmethod
    def begin(cls, vault: Vault, user: str, via: str) -> Self:
        with _counted(vault, user, via, "logins") as (tables, account, before):
            attempt = cls(vault, via, account, tables.profile(user, account))
            attempt._count = before, account.logins
            tables.log(Event.STARTED, user, via)
        return attempt

    @classmethod
    def resume(cls, vault: Vault, token: str) -> tuple[Self, bytes, Seconds]:
        """Give it with its state and the time left. Only `suspend` or `finish` spends the token."""
        with vault.reading() as tables:
            user, via, account, kept, left = suspension.look_up(tables, token)
            attempt = cls(vault, via, account, tables.profile(user, account))
        if account.disabled:
            raise Locked(None)
        digest, attempt.pinned, state = msgspec.msgpack.decode(kept, type=_Kept)
        if digest != attempt._answers_digest():
            raise Unavailable(_ANSWERS_CHANGED)
        attempt.token = token
        return attempt, state, left

    def suspend(self, state: bytes, life: Seconds, answers: int, diagnosis: Diagnosis) -> str:
        """Keep the state under a new token, and spend any old one, in one write."""
        if self._finished:
            raise Unavailable(_ENDED)
        kept = msgspec.msgpack.encode((self._answers_digest(), self.pinned, state))
        with self._vault.writing() as tables:
            self._spend(tables)
            if self.token is None:
                suspension.sweep(tables)
            entry = self._via, self._detail(answers, diagnosis, expired=True)
            account = self._same_account(tables)
            token = suspension.suspend(tables, self._user, account, kept, life, entry)
        self.token = token
        return token

    def pin(self, question_id: str) -> str:
        """Pin the next question, and return the one to ask: a parallel attempt may have chosen."""
        if question_id in self.pinned:
            return question_id
        with self._vault.writing() as tables:
            account = self._same_account(tables)
            chosen = next((id_ for id_ in account.pinned if id_ not in self.pinned), None)
            if chosen is None:
                chosen = question_id
                account.pinned += (chosen,)
                tables.put_account(self._user, account)
        self.pinned += (chosen,)
        return chosen

    def pin_spare(self, question_id: str) -> str:
        """The same, for the question that is given in place of another."""
        with self._vault.writing() as tables:
            account = self._same_account(tables)
            account.spare = account.spare or question_id
            tables.put_account(self._user, account)
        return account.spare

    def note_words(self, words: Sequence[str]) -> None:
        with self._vault.writing() as tables:
            account = self._same_account(tables)
            account.words = (*account.words, *words)[-_WORDS_REMEMBERED:]
            tables.put_account(self._user, account)

    def finish(
        self,
        outcome: Outcome,
        answers: int,
        *,
        expired: bool = False,
        asked: Sequence[str] = (),
        diagnosis: Diagnosis | None = None,
    ) -> News | None:
        """Record the end, once. An acceptance stands only if this returns, and gives news."""
        accepted, news = outcome is Outcome.ACCEPT, None
        if self._finished:
            if accepted:
                raise Unavailable(_ENDED)
            return None
        self._finished = True
        with self._vault.writing() as tables:
            self._spend(tables)
            try:
                account = self._same_account(tables)
                if accepted:
                    self._require_same_answers(tables.profile(self._user, account))
            except (Locked, Unavailable, UnknownUser) as error:
                refusal = error
                tables.log(Event.REFUSED, self._user, self._via, "account changed meanwhile")
            else:
                if accepted:
                    news = _admit(tables, self._user, account, own_attempts=1)
                    account.last_asked = tuple(asked)
                else:
                    # The time spent answering is no part of the wait.
                    account.logins = account.logins.restarted(tables.now)
                tables.put_account(self._user, account)
                left = diagnosis and diagnosis.cause is Cause.ABANDONED and not expired
                event = Event.ACCEPTED if accepted else Event.ABANDONED if left else Event.REJECTED
                tables.log(event, self._user, self._via, self._detail(answers, diagnosis, expired))
                return news
        if accepted:
            raise refusal
        return None

    def withdraw(self) -> None:
        """Take back the count of a login that could not run. Its questions stay pinned."""
        if self._finished or self.token or not self._count:
            return  # With a token, it can go on elsewhere.
        self._finished, (before, counted) = True, self._count
        with suppress(Locked, Unavailable, UnknownUser), self._vault.writing() as tables:
            account = self._same_account(tables)
            if account.logins == counted:
                account.logins = before
            elif failures := account.logins.failures:  # Others were counted meanwhile.
                account.logins = structs.replace(account.logins, failures=failures - 1)
            tables.put_account(self._user, account)
            tables.log(Event.REFUSED, self._user, self._via, "a model could not be loaded")

    def _spend(self, tables: Tables) -> None:
        if self.token:
            suspension.spend(tables, self.token)

    def _detail(self, answers: int, diagnosis: Diagnosis | None, expired: bool) -> str:
        sealed = sealed_diagnosis(self._key, self._user, diagnosis) if diagnosis else ""
        return f"answers: {answers}{', expired' * expired}{sealed}"

    def _answers_digest(self) -> bytes:
        answers = {id_: [each.text, *each.wordings] for id_, each in self.profile.secrets.items()}
        return hmac.digest(self._key, msgspec.msgpack.encode(answers), "sha256")

    def _require_same_answers(self, present: Profile) -> None:
        """Answers may have been changed because they leaked."""
        if present.unchanged_answers(self.profile) != self.profile.secrets.keys():
            raise Unavailable(_ANSWERS_CHANGED)

    def _same_account(self, tables: Tables) -> Account:
        account = tables.account(self._user)
        if account.disabled:
            raise Locked(None)
        if not hmac.compare_digest(account.key, self._key):
            raise Unavailable("The profile was replaced during this login. Start again.")
        return account


def redeem(vault: Vault, user: str, code: str, via: str) -> News | None:
    """None if the code is wrong."""
    with _counted(vault, user, via, "recoveries") as (tables, account, _):
        typed, news = recovery.digest(account.key, code), None
        others = tuple(kept for kept in account.codes if not hmac.compare_digest(kept, typed))
        if len(others) < len(account.codes):
            account.codes = others
            news = _admit(tables, user, account, own_attempts=0)
        event = Event.CODE_ACCEPTED if news else Event.CODE_REJECTED
        tables.log(event, user, via, f"codes left: {len(others)}")
    return news


def _admit(tables: Tables, user: str, account: Account, own_attempts: int) -> News:
    """The failures are counted in the audit trail, since `unlock` clears the account's count."""
    last = account.accepted_at
    since = tables.connection.run(
        "SELECT event, detail FROM (SELECT at, event, detail FROM audit WHERE name = ? "
        "ORDER BY id DESC LIMIT ?) AS latest WHERE at > ?",
        *(user, _LATEST_ENTRIES, last or account.enrolled_at),
    )
    tries = sum(event in (Event.STARTED, Event.CODE_REJECTED) for event, _ in since)
    diagnoses = filter(None, (diagnosis_in(detail, account.key, user) for _, detail in since))
    account.clear_failures()
    account.accepted_at = tables.now
    return News(
        datetime.fromtimestamp(last, UTC) if last else None,
        max(tries - own_attempts, 0),
        any(each.sign is Sign.LEAKED for each in diagnoses),
    )


@contextmanager
def _counted(
    vault: Vault, user: str, via: str, counter: Literal["logins", "recoveries"]
) -> Iterator[tuple[Tables, Account, Lockout]]:
    """Count a failure and save the account afterwards, or log a refusal and raise it.

    The lockout that it gives is the one from before the count.
    """
    refusal: Locked | UnknownUser
    with vault.writing() as tables:
        if not tables.has(user):
            refusal = UnknownUser(user)
            # What was typed as a name may be a password.
            tables.log(Event.REFUSED, "", via, "unknown user")
        else:
            account = tables.account(user)
            lockout = getattr(account, counter).seen_at(tables.now)
            wait = math.ceil(lockout.wait(tables.now))
            if not (account.disabled or wait):
                setattr(account, counter, lockout.failed(tables.now))
                yield tables, account, lockout
                tables.put_account(user, account)
                return
            refusal = Locked(None if account.disabled else wait)
            setattr(account, counter, lockout)
            tables.put_account(user, account)
            tables.log(Event.REFUSED, user, via, "disabled" if account.disabled else "locked")
    raise refusal
