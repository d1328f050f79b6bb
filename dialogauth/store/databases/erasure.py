"""What a database's files may still hold of rows that were deleted, and why."""

from enum import StrEnum
from typing import NamedTuple

ERASABLE = {
    "accounts": "the keys of erased enrolments",
    "drafts": "the keys and answers of unfinished enrolments",
    "histories": "erased histories",
    "audit": "erased audit entries",
}
"""The other tables hold only what these keys open."""


class Obstacle(StrEnum):
    IN_USE = (
        "another program, such as pg_dump, is using the table. "
        "Run `dialogauth users scrub` once it has ended"
    )
    OLDER_SNAPSHOT = (
        "an older transaction or a replica can still see them. "
        "Run `dialogauth users scrub` once it has ended or caught up"
    )
    NOT_OWNER = "this role does not own the table. Run `dialogauth users scrub` as its owner"
    TOO_LARGE = (
        "rewriting the table would hold up logins. "
        "Run `dialogauth users scrub --pause-logins` at a quiet time"
    )
    FAILED = "the server could not rewrite it. Check its log, then run `dialogauth users scrub`"


class Remnant(NamedTuple):
    table: str | None
    """None if the server could not be asked."""
    obstacle: Obstacle

    def __str__(self) -> str:
        held = ERASABLE[self.table] if self.table else "what was erased"
        return f"The database's files may still hold {held}: {self.obstacle}."
