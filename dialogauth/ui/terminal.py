"""Running a flow on the terminal, and the login that the command line and PAM share."""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from dialogauth.domain.errors import BadInput, DialogAuthError
from dialogauth.service.home import Home
from dialogauth.service.loudspeaker import Loudspeaker
from dialogauth.service.microphone import Launch, Microphone
from dialogauth.ui.front import Cancelled, Front, Page
from dialogauth.ui.guard import guarded, word_error
from dialogauth.ui.messages import Messages
from dialogauth.ui.plain import PlainFront
from dialogauth.ui.voice import SpeakingFront

if TYPE_CHECKING:
    from dialogauth.service.authenticator import Authenticator
    from dialogauth.ui.flows.login import LoginResult

Result = TypeVar("Result")


@dataclass(frozen=True)
class Manner:
    """How pages reach the person."""

    plain: bool = False
    speak: bool | None = None
    """None leaves it to the setting, and to the person's own choice."""
    launch: Launch = subprocess.Popen
    """Starts each program that uses a sound device."""


def run(
    flow: Callable[[SpeakingFront], Result], home: Home, messages: Messages, manner: Manner
) -> Result:
    """Call this on the main thread, inside `guarded`."""
    aloud = home.settings.speak if manner.speak is None else manner.speak

    def with_voice(silent: Front) -> Result:
        front = SpeakingFront(silent, Loudspeaker(manner.launch), aloud=aloud)
        try:
            return flow(front)
        except DialogAuthError as error:
            if not isinstance(error, Cancelled):
                front.announce(word_error(front.messages, error))
            raise
        finally:
            front.hush()

    if manner.plain or not (os.isatty(0) and os.isatty(2)) or os.environ.get("TERM") == "dumb":
        return with_voice(PlainFront(messages))
    from dialogauth.ui.app import run_on_screen

    return run_on_screen(messages, with_voice)


def suit(front: SpeakingFront, home: Home, user: str, manner: Manner) -> None:
    """Use a language that the person enrolled in, and read aloud if they chose that."""
    with suppress(DialogAuthError):  # A recovery code works even with a damaged profile.
        profile = home.store.profile(user)
        front.aloud |= profile.speak and manner.speak is None
        if not home.settings.interface and front.messages.language not in profile.languages:
            front.messages = Messages(profile.languages[0])


def log_in(home: Home, user: str, manner: Manner, via: str = "login") -> bool:
    """Hold a whole login. True means accepted; every other ending is False or an error."""
    settings, messages = home.settings, Messages(home.settings.interface)
    with guarded(messages), Microphone(settings.microphone, manner.launch) as microphone:
        # The device opens while these load.
        from dialogauth.service.authenticator import Authenticator
        from dialogauth.ui.flows.login import converse
        from dialogauth.ui.flows.speaking import Booth

        authenticator = Authenticator(home)
        authenticator.require_user(user, via)
        microphone.check()

        def flow(front: SpeakingFront) -> "LoginResult":
            suit(front, home, user, manner)
            booth = Booth(front, microphone, settings.push_to_talk)
            front.conclude((result := converse(booth, authenticator, user, via)).page)
            return result

        result = run(flow, home, messages, manner)
    return _admitted(result, authenticator, user, manner)


def recover(home: Home, user: str, manner: Manner, via: str = "login", reason: str = "") -> bool:
    """Log in with a recovery code, which needs neither a microphone nor a model."""
    messages = Messages(home.settings.interface)
    with guarded(messages):
        from dialogauth.service.authenticator import Authenticator
        from dialogauth.ui.flows.login import redeem_code

        authenticator = Authenticator(home)
        authenticator.require_user(user, via)

        def flow(front: SpeakingFront) -> "LoginResult":
            suit(front, home, user, manner)
            front.conclude((result := redeem_code(front, authenticator, user, via, reason)).page)
            return result

        result = run(flow, home, messages, manner)
    return _admitted(result, authenticator, user, manner)


def _admitted(
    result: "LoginResult", authenticator: "Authenticator", user: str, manner: Manner
) -> bool:
    if result.news is None:
        return False
    if result.by_code and os.isatty(0):
        # The code is spent and the person accepted, whatever comes of this.
        with suppress(DialogAuthError):
            _offer_to_add_microphone(authenticator, user, manner)
    return True


def _offer_to_add_microphone(authenticator: "Authenticator", user: str, manner: Manner) -> None:
    from dialogauth.ui.flows.login import wants_microphone_added
    from dialogauth.ui.flows.speaking import Booth

    home, settings = authenticator.home, authenticator.home.settings
    messages = Messages(settings.interface)
    with guarded(messages), Microphone(settings.microphone, manner.launch) as microphone:
        authenticator.require_models(home.store.profile(user).engine)
        microphone.check()

        def flow(front: SpeakingFront) -> None:
            suit(front, home, user, manner)
            if wants_microphone_added(front, user):
                from dialogauth.ui.flows.enrolment import EnrolmentFlow

                booth = Booth(front, microphone, settings.push_to_talk)
                try:
                    EnrolmentFlow(booth, authenticator.enrol(user, add=True)).run()
                except BadInput as error:
                    front.conclude(Page("", (str(error),), "bad"))

        run(flow, home, messages, manner)
