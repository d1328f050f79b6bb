"""Optimistic locking: an enrolment may write only if its user is unchanged since it began."""

from contextlib import suppress

from dialogauth.domain.errors import Unavailable
from dialogauth.store.records import Draft
from dialogauth.store.sealing import Damaged
from dialogauth.store.tables import Tables


class Superseded(Unavailable):
    """Someone else has changed what an enrolment or a rebuild was working on."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}, so nothing more was stored. Start again if it is still wanted.")


class Reservation:
    def __init__(self, tables: Tables, user: str) -> None:
        self.user = user
        self.enrolled = tables.has(user)
        self._enrolment = self._identify(tables)
        self.draft: Draft | None = None
        """The draft that this enrolment resumed or wrote, as it last saw it."""

    def check(self, tables: Tables) -> None:
        if self._identify(tables) != self._enrolment:
            fate = "enrolled afresh or restored" if tables.has(self.user) else "deleted"
            raise Superseded(f"{self.user!r} was {fate} meanwhile")
        if self.draft and (draft := tables.draft(self.user)) != self.draft:
            fate = "taken over by another" if draft else "erased, or finished elsewhere"
            raise Superseded(f"This enrolment of {self.user!r} was {fate}")

    def _identify(self, tables: Tables) -> tuple[bool, bytes | None, int | None]:
        """The count of departures reveals a name that was deleted and then restored."""
        enrolled, enrolment_id, departures = tables.has(self.user), None, None
        with suppress(Damaged):
            enrolment_id = tables.account(self.user).enrolment_id if enrolled else None
        with suppress(Damaged):
            history = tables.history(self.user)
            departures = history.departures if history else 0
        return enrolled, enrolment_id, departures
