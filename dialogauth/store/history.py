"""The history of a name's past enrolments, so that restoring an old copy rolls nothing back.

It holds no answer, voice or key: a code's hash is of no use without its enrolment's key.
"""

from enum import IntEnum
from typing import Self

import msgspec

from dialogauth.store.lockout import Lockout
from dialogauth.store.records import Account


class Gap(IntEnum):
    """What the store failed to note of enrolments that have gone."""

    NONE = 0
    CODES = 1
    """They were replaced, which loses the codes but keeps a name disabled."""
    EVERYTHING = 2


class Codes(msgspec.Struct, frozen=True):
    issue: int
    unused: tuple[bytes, ...]

    @classmethod
    def of(cls, account: Account) -> Self:
        return cls(account.code_issue, account.codes)

    def reconciled(self, copy: "Codes") -> "Codes":
        """The copy may be older, or may come from a store where more were used or issued."""
        shared = tuple(code for code in self.unused if code in copy.unused)
        if self.issue > copy.issue or not (copy.issue or shared):
            return self
        if 0 < self.issue < copy.issue:
            return copy
        return Codes(copy.issue, shared)


class History(msgspec.Struct, kw_only=True):
    departures: int = 0
    """How often the name's enrolment has been deleted or replaced."""
    gap: Gap = Gap.NONE
    codes: dict[bytes, Codes] = {}
    """By the id of the enrolment."""
    disabled: bool = False
    logins: Lockout = Lockout()
    recoveries: Lockout = Lockout()
    pinned: tuple[str, ...] = ()

    def retire(self, account: Account) -> None:
        self.codes[account.enrolment_id] = Codes.of(account)
        _restrict(self, account)

    def reinstate(self, copy: Account, questions: set[str], gap: Gap) -> None:
        """Bring a copy up to date, and apply the name's restrictions to it."""
        if known := self.codes.pop(copy.enrolment_id, None):
            codes = known.reconciled(Codes.of(copy))
            copy.code_issue, copy.codes, copy.disabled = codes.issue, codes.unused, False
            copy.clear_failures()
        elif gap:
            copy.codes = ()
            copy.disabled |= gap is Gap.EVERYTHING
        _restrict(copy, self)
        others = tuple(id_ for id_ in self.pinned if id_ not in questions)
        self.clear_failures()
        self.disabled, self.pinned = False, others

    def absorb(self, other: "History", *, unknown_name: bool) -> None:
        """Learn from a backup's history, which never overrules this one."""
        self.gap = max(self.gap, other.gap)
        self.codes = other.codes | self.codes
        if unknown_name:
            _restrict(self, other)

    def clear_failures(self) -> None:
        self.logins, self.recoveries, self.pinned = Lockout(), Lockout(), ()


def _restrict(target: Account | History, source: Account | History) -> None:
    target.disabled |= source.disabled
    target.logins = target.logins.stricter(source.logins)
    target.recoveries = target.recoveries.stricter(source.recoveries)
    target.pinned = tuple(dict.fromkeys(source.pinned + target.pinned))
