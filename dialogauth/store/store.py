"""What enrolment and login ask of the store. Each call happens whole or not at all."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.profile import Profile, Recording
from dialogauth.store.attempts import Attempt, redeem
from dialogauth.store.events import Event
from dialogauth.store.names import user_name
from dialogauth.store.records import Account, Draft, Person
from dialogauth.store.sealing import Damaged, new_key
from dialogauth.store.vault import Vault


class AlreadyEnrolled(BadInput):
    def __init__(self, user: str) -> None:
        super().__init__(
            f"{user!r} is already enrolled. Use --add to add recordings, "
            "or --replace to start again."
        )


class Store:
    def __init__(self, location: Path | str, key_file: Path) -> None:
        """`location` is an SQLite file or a PostgreSQL URL. The first write creates the store."""
        self.vault = Vault(location, key_file)

    def exists(self, user: str) -> bool:
        with self.vault.reading() as tables:
            return tables.has(user_name(user))

    def profile(self, user: str) -> Profile:
        user = user_name(user)
        with self.vault.reading() as tables:
            return tables.profile(user, tables.account(user))

    def recordings(self, user: str) -> list[Recording]:
        user = user_name(user)
        with self.vault.reading() as tables:
            return tables.recordings(user, tables.account(user))

    def add(
        self, profile: Profile, recordings: Sequence[Recording], *, replace: bool = False
    ) -> list[str]:
        """Enrol someone, and return their recovery codes, which cannot be shown again."""
        user = user_name(profile.user)
        with self.vault.writing(create=True) as tables:
            account = Account(key=new_key(), enrolled_at=tables.now, engine=profile.engine)
            if replacing := tables.has(user):
                if not replace:
                    raise AlreadyEnrolled(user)
                with suppress(Damaged):
                    account.disabled = tables.account(user).disabled
            codes = account.issue_codes()
            tables.put_person(user, Person(account, profile, list(recordings)))
            event = Event.REPLACED if replacing else Event.ENROLLED
            tables.log(event, user, detail=f"{profile.engine}, consent: {profile.consent}")
        return codes

    def update(self, profile: Profile, more_recordings: Sequence[Recording] = ()) -> None:
        """Change a profile, keeping its recovery codes and lock state."""
        user = user_name(profile.user)
        with self.vault.writing() as tables:
            account = tables.account(user)
            if tables.profile(user, account).consented_at != profile.consented_at:
                raise Unavailable(f"{user!r} was enrolled afresh meanwhile. Start again.")
            tables.append_recordings(user, account, more_recordings)
            tables.put_profile(user, account, profile)
            tables.put_account(user, account)
            if more_recordings:
                tables.erase_draft(user)
            event = Event.EXTENDED if more_recordings else Event.REBUILT
            tables.log(event, user, detail=profile.engine)

    def save_draft(self, user: str, state: bytes, new_recordings: Sequence[Recording] = ()) -> None:
        """Keep an unfinished enrolment: `state` replaces the last, and recordings add up."""
        user = user_name(user)
        with self.vault.writing(create=True) as tables:
            draft = tables.draft(user) or Draft(key=new_key())
            draft.state = state
            tables.append_recordings(user, draft, new_recordings)
            tables.put_draft(user, draft)

    def draft(self, user: str) -> tuple[bytes, list[Recording]] | None:
        user = user_name(user)
        with self.vault.reading() as tables:
            draft = tables.draft(user)
            return None if draft is None else (draft.state, tables.recordings(user, draft))

    def discard_draft(self, user: str) -> None:
        with self.vault.writing() as tables:
            tables.erase_draft(user_name(user))

    def begin_attempt(self, user: str, via: str) -> Attempt:
        """Count a login as a failure, or raise `Locked` or `UnknownUser`."""
        return Attempt(self.vault, user_name(user), via)

    def redeem(self, user: str, code: str, via: str) -> bool:
        """Use up a recovery code. Wrong codes have their own lockout, which raises `Locked`."""
        return redeem(self.vault, user_name(user), code, via)

    def refuse(self, user: str, via: str, reason: str) -> None:
        """Note in the audit trail a login that was turned away before it counted."""
        user = user_name(user)
        with self.vault.writing() as tables:
            tables.log(Event.REFUSED, user if tables.has(user) else "", via, reason)
