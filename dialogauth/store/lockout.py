"""How long to wait after too many failures."""

from typing import Annotated, Self

import msgspec

from dialogauth.domain.evidence import Seconds

FREE_TRIES = 5
FIRST_DELAY = 30
LONGEST_DELAY = 24 * 3600
_DOUBLINGS = LONGEST_DELAY.bit_length()
Moment = Annotated[float, msgspec.Meta(ge=0, le=32_503_680_000)]
"""Seconds since 1970, up to the year 3000. An imported record was written by someone else."""


class Lockout(msgspec.Struct, frozen=True):
    """Failures in a row, and when the wait after the last one began.

    A clock set back neither shortens the wait nor stretches it by the size of the jump:
    the wait starts again by that clock, while `latest` still rules if it is put right.
    """

    failures: int = 0
    latest: Moment = 0.0
    """The latest time that the clock has shown at a failure."""
    began: Moment = 0.0
    """When the wait began by the present clock."""

    def wait(self, now: float) -> Seconds:
        if self.failures < FREE_TRIES:
            return 0
        delay = min(FIRST_DELAY << min(self.failures - FREE_TRIES, _DOUBLINGS), LONGEST_DELAY)
        waited = now - (self.latest if now >= self.latest else min(self.began, now))
        return max(0, delay - waited)

    def stricter(self, other: "Lockout") -> "Lockout":
        """A lockout that ends no sooner than either."""
        return Lockout(*map(max, msgspec.structs.astuple(self), msgspec.structs.astuple(other)))

    def seen_at(self, now: float) -> Self:
        return msgspec.structs.replace(self, began=min(self.began, now))

    def restarted(self, now: float) -> Self:
        return msgspec.structs.replace(self, latest=max(self.latest, now), began=now)

    def failed(self, now: float) -> Self:
        return msgspec.structs.replace(self.restarted(now), failures=self.failures + 1)
