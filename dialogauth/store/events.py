"""What the audit trail records. It has no room for an answer, a transcript or a score."""

import os
from enum import StrEnum
from functools import cache
from typing import NamedTuple

UNFINISHED = "unfinished enrolment"
"""The detail of a deletion that erased only a draft."""
HISTORIES_KEPT = ", no history lost"
"""Ends the note of an erasure after which the store still knows every past enrolment."""

FROM = " from "


class Event(StrEnum):
    ENROLLED = "enrolled"
    REPLACED = "replaced"
    EXTENDED = "extended"
    EDITED = "edited"
    REBUILT = "rebuilt"
    STARTED = "started"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ABANDONED = "abandoned"
    REFUSED = "refused"
    CODE_ACCEPTED = "code-accepted"
    CODE_REJECTED = "code-rejected"
    CODES_ISSUED = "codes-issued"
    DISABLED = "disabled"
    ENABLED = "enabled"
    UNLOCKED = "unlocked"
    EXPORTED = "exported"
    IMPORTED = "imported"
    DELETED = "deleted"
    BACKED_UP = "backed-up"
    RESTORED = "restored"
    AUDIT_ERASED = "audit-erased"


class Entry(NamedTuple):
    at: float
    user: str
    event: str
    via: str
    """The front end of a login, such as `login` or `pam:sudo`, then `FROM` and any source."""
    actor: str
    """The system account and machine that ran the command."""
    detail: str


@cache
def this_actor() -> str:
    if os.name != "posix":
        return f"{os.environ['USERNAME']}@{os.environ['COMPUTERNAME']}"
    import pwd

    # Not getpass.getuser(), which believes $USER.
    try:
        account = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        account = str(os.getuid())
    return f"{account}@{os.uname().nodename}"
