"""A time limit that neither a suspended machine nor a clock set back can stretch."""

import time

from dialogauth.domain.evidence import Seconds


class Deadline:
    def __init__(self, allowed: Seconds) -> None:
        # The monotonic clock stands still during suspend, and the wall clock can be set.
        self._monotonic, self._wall = time.monotonic() + allowed, time.time() + allowed

    @property
    def left(self) -> Seconds:
        return min(self._monotonic - time.monotonic(), self._wall - time.time())

    @property
    def passed(self) -> bool:
        return self.left < 0
