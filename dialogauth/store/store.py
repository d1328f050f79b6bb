"""What enrolment and login ask of the store. Each call happens whole or not at all."""

from collections.abc import Callable, Sequence
from pathlib import Path

from dialogauth.domain.diagnosis import News
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import Profile, Recording
from dialogauth.store.departures import retire
from dialogauth.store.events import Event
from dialogauth.store.logins.attempts import Attempt, redeem
from dialogauth.store.names import user_name
from dialogauth.store.records import Account, Draft, Person
from dialogauth.store.reservation import Reservation
from dialogauth.store.sealing import new_key
from dialogauth.store.vault import Vault


class AlreadyEnrolled(BadInput):
    def __init__(self, user: str) -> None:
        super().__init__(
            f"{user!r} is already enrolled. Use --add to add recordings, "
            "`dialogauth edit` to change answers, or --replace to start again."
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

    def reservation(self, user: str) -> Reservation:
        """Reserve a name for long work. A write with the reservation may raise `Superseded`."""
        with self.vault.reading() as tables:
            return Reservation(tables, user_name(user))

    def add(
        self,
        profile: Profile,
        recordings: Sequence[Recording],
        *,
        replace: bool = False,
        reservation: Reservation | None = None,
    ) -> list[str]:
        """Enrol someone, and return their recovery codes, which cannot be shown again."""
        user = user_name(profile.user)
        with self.vault.writing(create=True) as tables:
            if reservation:
                reservation.check(tables)
            if (replacing := tables.has(user)) and not replace:
                raise AlreadyEnrolled(user)
            account = Account(key=new_key(), enrolled_at=tables.now, engine=profile.engine)
            retire(tables, user, successor=account)
            codes = account.issue_codes()
            tables.put_person(user, Person(account, profile, list(recordings)))
            event = Event.REPLACED if replacing else Event.ENROLLED
            tables.log(event, user, detail=f"{profile.engine}, consent: {profile.consent}")
        self.vault.database.scrub()
        return codes

    def revise(
        self,
        reservation: Reservation,
        revision: Callable[[Profile, list[Recording]], Profile],
        more_recordings: Sequence[Recording] = (),
        event: Event = Event.REBUILT,
        notes: Sequence[str] = (),
    ) -> Profile:
        """Change a profile, keeping its recovery codes and lock state; erase the reserved draft.

        `revision` may be slow, so it runs while logins go on, and runs again if the profile or
        recordings that it was given have changed meanwhile.
        """
        user = reservation.user
        while True:
            with self.vault.reading() as tables:
                reservation.check(tables)
                seen = tables.person(user)
            profile = revision(seen.profile, seen.recordings)
            with self.vault.writing() as tables:
                reservation.check(tables)
                account = tables.account(user)
                present = tables.profile(user, account), account.recordings
                if present != (seen.profile, len(seen.recordings)):
                    continue
                tables.append_recordings(user, account, more_recordings)
                account.keep_pins(profile.unchanged_answers(seen.profile))
                tables.put_profile(user, account, profile)
                tables.put_account(user, account)
                if reservation.draft:
                    tables.erase_draft(user)
                tables.log(event, user, detail=", ".join([profile.engine, *notes]))
            self.vault.database.scrub()
            return profile

    def save_draft(
        self,
        user: str,
        state: bytes,
        recordings: Sequence[Recording] = (),
        reservation: Reservation | None = None,
    ) -> bool:
        """Keep all that an enrolment has so far, unless the name's draft is another's."""
        reservation = reservation or self.reservation(user)
        with self.vault.writing(create=True) as tables:
            reservation.check(tables)
            draft = tables.draft(reservation.user)
            if draft and not reservation.draft:
                return False
            draft = draft or Draft(key=new_key())
            draft.state, draft.saves = state, draft.saves + 1
            tables.append_recordings(reservation.user, draft, recordings[draft.recordings :])
            tables.put_draft(reservation.user, draft)
        reservation.draft = draft
        return True

    def draft(
        self, user: str, reservation: Reservation | None = None
    ) -> tuple[bytes, list[Recording]] | None:
        """With a reservation, resume the draft. Of two that do, the first to write keeps it."""
        user = user_name(user)
        with self.vault.reading() as tables:
            draft = tables.draft(user)
            found = None if draft is None else (draft.state, tables.recordings(user, draft))
        if reservation:
            reservation.draft = draft
        return found

    def discard_draft(self, reservation: Reservation) -> None:
        """Let go of a draft, and erase it unless another enrolment has written to it since."""
        if reservation.draft:
            with self.vault.writing() as tables:
                if tables.draft(reservation.user) in (reservation.draft, None):
                    reservation.check(tables)
                    tables.erase_draft(reservation.user)
            reservation.draft = None
            self.vault.database.scrub()

    def begin_attempt(self, user: str, via: str) -> Attempt:
        """Count a login as a failure, or raise `Locked` or `UnknownUser`."""
        return Attempt.begin(self.vault, user_name(user), via)

    def resume_attempt(self, token: str) -> tuple[Attempt, bytes, Seconds]:
        return Attempt.resume(self.vault, token)

    def redeem(self, user: str, code: str, via: str) -> News | None:
        """Use up a recovery code. Wrong codes have their own lockout, which raises `Locked`."""
        return redeem(self.vault, user_name(user), code, via)

    def refuse(self, user: str, via: str, reason: str) -> None:
        """Note in the audit trail a login that was turned away before it counted."""
        user = user_name(user)
        with self.vault.writing() as tables:
            tables.log(Event.REFUSED, user if tables.has(user) else "", via, reason)
