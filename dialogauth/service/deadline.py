"""A time limit that neither a suspended machine nor a clock set back can stretch."""

import time

from dialogauth.domain.evidence import Seconds


class Deadline:
    def __init__(self, allowed: Seconds) -> None:
        # The monotonic clock stands still during suspend, and the wall clock can be set.
        self._monotonic, self._wall = time.monotonic() + allowed, time.time() + allowed

    @property
    def passed(self) -> bool:
        return time.monotonic() > self._monotonic or time.time() > self._wall
