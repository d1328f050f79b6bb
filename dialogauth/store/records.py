"""The shapes that are sealed into the store. Changing one changes the stored format."""

import hmac
from collections.abc import Container
from typing import Annotated

import msgspec

from dialogauth.domain.profile import EngineName, Profile, Recording
from dialogauth.store import recovery
from dialogauth.store.lockout import Lockout, Moment
from dialogauth.store.sealing import KEY_BYTES


class Account(msgspec.Struct, kw_only=True):
    """The small record that a login changes. Nothing else of the user's opens without it."""

    key: Annotated[bytes, msgspec.Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]
    """Seals this enrolment's profile and recordings, so erasing it erases them."""
    enrolled_at: Moment
    engine: EngineName
    """Repeated from the profile, so that listing users opens no voiceprint."""
    recordings: int = 0
    disabled: bool = False
    logins: Lockout = Lockout()
    pinned: tuple[str, ...] = ()
    spare: str | None = None
    last_asked: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """These four are the `Past`."""
    codes: tuple[bytes, ...] = ()
    """Hashes of the recovery codes not yet used."""
    code_issue: int = 0
    """Counts the sets of codes, to tell the later of two. Zero if they were never counted."""
    recoveries: Lockout = Lockout()
    accepted_at: Moment | None = None

    def __repr__(self) -> str:
        return "Account(...)"

    @property
    def enrolment_id(self) -> bytes:
        """The same in every copy of this enrolment. It opens nothing."""
        return hmac.digest(self.key, b"enrolment id", "sha256")

    def issue_codes(self) -> list[str]:
        self.code_issue += 1
        codes = recovery.new_codes()
        self.codes = tuple(recovery.digest(self.key, code) for code in codes)
        return codes

    def clear_failures(self) -> None:
        self.logins, self.recoveries, self.pinned = Lockout(), Lockout(), ()
        self.spare = None

    def keep_pins(self, questions: Container[str]) -> None:
        self.pinned = tuple(id_ for id_ in self.pinned if id_ in questions)
        self.spare = self.spare if self.spare in questions else None


class Draft(msgspec.Struct, kw_only=True):
    """An enrolment that was interrupted."""

    key: bytes
    state: bytes = b""
    recordings: int = 0
    saves: int = 0
    """Every save changes this, so that a second writer shows."""

    def __repr__(self) -> str:
        return "Draft(...)"


class Person(msgspec.Struct):
    """Everything that is kept of one user, as an archive carries it."""

    account: Account
    profile: Profile
    recordings: list[Recording]
