"""Running a flow on the terminal, and the login that the command line and PAM share."""

import os
import subprocess
from collections.abc import Callable
from typing import TypeVar

from dialogauth.service.home import Home
from dialogauth.service.microphone import Launch, Microphone
from dialogauth.ui.front import Front
from dialogauth.ui.guard import guarded
from dialogauth.ui.messages import Messages
from dialogauth.ui.plain import PlainFront

Result = TypeVar("Result")


def run(flow: Callable[[Front], Result], messages: Messages, plain: bool) -> Result:
    """Call this on the main thread, inside `guarded`."""
    if plain or not (os.isatty(0) and os.isatty(2)) or os.environ.get("TERM") == "dumb":
        return flow(PlainFront(messages))
    from dialogauth.ui.app import run_on_screen

    return run_on_screen(messages, flow)


def log_in(
    home: Home,
    user: str,
    *,
    plain: bool = False,
    via: str = "login",
    launch: Launch = subprocess.Popen,
) -> bool:
    """Hold a whole login. True means accepted; every other ending is False or an error."""
    settings, messages = home.settings, Messages(home.settings.interface)
    with guarded(messages), Microphone(settings.microphone, launch) as microphone:
        # The device opens while these load.
        from dialogauth.service.authenticator import Authenticator
        from dialogauth.ui.flows.login import converse
        from dialogauth.ui.flows.speaking import Booth

        authenticator = Authenticator(home)
        authenticator.require_user(user, via)
        microphone.check()

        def flow(front: Front) -> bool:
            booth = Booth(front, microphone, settings.push_to_talk)
            accepted, verdict = converse(booth, authenticator, user, via)
            front.conclude(verdict)
            return accepted

        return run(flow, messages, plain) is True


def recover(
    home: Home, user: str, *, plain: bool = False, via: str = "login", reason: str = ""
) -> bool:
    """Log in with a recovery code, which needs neither a microphone nor a model."""
    messages = Messages(home.settings.interface)
    with guarded(messages):
        from dialogauth.service.authenticator import Authenticator
        from dialogauth.ui.flows.login import redeem_code, verdict_page

        authenticator = Authenticator(home)
        authenticator.require_user(user, via)

        def flow(front: Front) -> bool:
            accepted = redeem_code(front, authenticator, user, via, reason)
            front.conclude(verdict_page(messages, user, accepted))
            return accepted

        return run(flow, messages, plain) is True
