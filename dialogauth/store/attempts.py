"""Tries at logging in, by voice or by recovery code. Each is counted before it is judged."""

import hmac
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from msgspec import structs

from dialogauth.domain.decision import Past
from dialogauth.domain.errors import Locked, Unavailable, UnknownUser
from dialogauth.domain.evidence import Outcome
from dialogauth.domain.profile import Profile
from dialogauth.store import recovery
from dialogauth.store.events import Event
from dialogauth.store.lockout import Lockout
from dialogauth.store.records import Account
from dialogauth.store.tables import Tables
from dialogauth.store.vault import Vault

_WORDS_REMEMBERED = 900
"""Those of 150 challenges, in both languages."""


class Attempt:
    """A spoken login. It stands as a failure until it is accepted, so a kill changes nothing."""

    def __init__(self, vault: Vault, user: str, via: str) -> None:
        self._vault, self._user, self._via = vault, user, via
        self._finished = False
        with _counted(vault, user, via, "logins") as (tables, account, before):
            self._key, self._before, self._counted = account.key, before, account.logins
            self.pinned = account.pinned
            """Question ids that must be asked first, in this order."""
            self.past = Past(account.pinned, account.spare, account.last_asked, account.words)
            self.profile = tables.profile(user, account)
            """The enrolment that this attempt was counted against."""
            tables.log(Event.STARTED, user, via)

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
        self, outcome: Outcome, answers: int, *, expired: bool = False, asked: Sequence[str] = ()
    ) -> None:
        """Record the end, once. An acceptance stands only if this returns."""
        accepted = outcome is Outcome.ACCEPT
        if self._finished:
            if accepted:
                raise Unavailable("This login has already ended. Start another.")
            return
        self._finished = True
        with self._vault.writing() as tables:
            try:
                account = self._same_account(tables)
                if accepted:
                    self._require_same_answers(tables.profile(self._user, account))
            except (Locked, Unavailable, UnknownUser) as error:
                refusal = error
                tables.log(Event.REFUSED, self._user, self._via, "account changed meanwhile")
            else:
                if accepted:
                    _admit(account, tables.now)
                    account.last_asked = tuple(asked)
                else:
                    # The time spent answering is no part of the wait.
                    account.logins = account.logins.restarted(tables.now)
                tables.put_account(self._user, account)
                event = Event.ACCEPTED if accepted else Event.REJECTED
                detail = f"answers: {answers}{', expired' * expired}"
                tables.log(event, self._user, self._via, detail)
                return
        if accepted:
            raise refusal

    def withdraw(self) -> None:
        """Take back the count of a login that could not run. Its questions stay pinned."""
        if self._finished:
            return
        self._finished = True
        with suppress(Locked, Unavailable, UnknownUser), self._vault.writing() as tables:
            account = self._same_account(tables)
            if account.logins == self._counted:
                account.logins = self._before
            elif failures := account.logins.failures:  # Others were counted meanwhile.
                account.logins = structs.replace(account.logins, failures=failures - 1)
            tables.put_account(self._user, account)
            tables.log(Event.REFUSED, self._user, self._via, "a model could not be loaded")

    def _require_same_answers(self, present: Profile) -> None:
        """Answers may have been changed because they leaked."""
        if present.unchanged_answers(self.profile) != self.profile.secrets.keys():
            raise Unavailable("The answers were changed during this login. Start again.")

    def _same_account(self, tables: Tables) -> Account:
        account = tables.account(self._user)
        if account.disabled:
            raise Locked(None)
        if not hmac.compare_digest(account.key, self._key):
            raise Unavailable("The profile was replaced during this login. Start again.")
        return account


def redeem(vault: Vault, user: str, code: str, via: str) -> bool:
    with _counted(vault, user, via, "recoveries") as (tables, account, _):
        typed = recovery.digest(account.key, code)
        others = tuple(kept for kept in account.codes if not hmac.compare_digest(kept, typed))
        accepted = len(others) < len(account.codes)
        if accepted:
            account.codes = others
            _admit(account, tables.now)
        event = Event.CODE_ACCEPTED if accepted else Event.CODE_REJECTED
        tables.log(event, user, via, f"codes left: {len(others)}")
    return accepted


def _admit(account: Account, now: float) -> None:
    account.clear_failures()
    account.accepted_at = now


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
