"""Every failure that a user can meet. A message is one line: the cause, then the way out."""


class DialogAuthError(Exception):
    """The base of all errors that dialogauth raises on purpose."""


class BadInput(DialogAuthError):
    """A file, name, answer or setting cannot be used."""


class AmbiguousAnswer(BadInput):
    """A typed answer, such as the date 03/04, has several interpretations."""

    def __init__(self, typed: str, readings: tuple[str, ...]) -> None:
        super().__init__(f"{typed!r} could mean {' or '.join(readings)}. Write one of those.")
        self.readings = readings


class UnknownUser(BadInput):
    """Nobody is enrolled under this name."""

    def __init__(self, user: str) -> None:
        super().__init__(f"{user!r} is not enrolled. See `dialogauth users list`.")


class OtherVoice(BadInput):
    """Recordings that were to join a profile are plainly someone else's."""

    def __init__(self, user: str) -> None:
        super().__init__(
            f"That voice does not sound like {user!r}, so nothing was stored. "
            "If you are sure that it is theirs, run the same command with --force."
        )


class StaleToken(BadInput):
    """A login's token has been used, or its deadline has passed."""

    def __init__(self) -> None:
        super().__init__("That token is used up, expired or unknown. Start a new login.")


class Unavailable(DialogAuthError):
    """The microphone, a model or the store is missing or damaged."""


class Locked(DialogAuthError):
    """The user may not try now. Without `seconds`, an administrator has disabled them."""

    def __init__(self, seconds: int | None) -> None:
        super().__init__(
            "This account is disabled. Ask an administrator."
            if seconds is None
            else f"Too many failed logins. Try again in {seconds} s."
        )
        self.seconds = seconds
