"""`dialogauth login`."""

import getpass
import os
import signal
from typing import TYPE_CHECKING, NoReturn

import click

from dialogauth.cli.options import notify, pass_home
from dialogauth.domain.errors import Locked, Unavailable, UnknownUser

if TYPE_CHECKING:
    from dialogauth.service.home import Home

ACCEPTED, REJECTED = 0, 1
CANNOT_EXECUTE, NO_SUCH_COMMAND = 126, 127
_GUARDED = "dialogauth.guarded"

plain_option = click.option(
    "--plain", is_flag=True, help="Go line by line, for screen readers, with no full screen."
)
speak_option = click.option(
    "--speak/--no-speak",
    default=None,
    help="Read everything aloud. [default: the setting, or what USER chose]",
)


class _Guard(click.Command):
    """Sets aside what follows `--`, whose first word click would take for a USER left out."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_GUARDED] = args[end + 1 :]
        # Showing help exits 0, which must not pass for the status of a guarded command.
        if ctx.meta[_GUARDED] and "--help" in args[:end]:
            raise click.UsageError("--help cannot be used with a COMMAND.")
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


@click.command(cls=_Guard)
@click.argument("user", required=False)
@plain_option
@speak_option
@click.option("--recovery", is_flag=True, help="Type a one-time recovery code; do not speak.")
@pass_home
def login(home: "Home", user: str | None, plain: bool, speak: bool | None, recovery: bool) -> None:
    """Log in by voice, and then run COMMAND if there is one.

    USER is your name on this computer, if left out. Exits 0 accepted, 1 rejected or no such user,
    2 wrong usage, 3 locked, 4 cancelled or could not run. Once accepted, the status is COMMAND's.

    \b
    Examples:
      dialogauth login mei
      dialogauth login -- ./open-vault --read-only
      dialogauth login mei --recovery
    """
    from dialogauth.ui.messages import Messages
    from dialogauth.ui.terminal import Manner, log_in, recover

    environment = dict(os.environ)  # The login changes this process's environment.
    user = getpass.getuser() if user is None else user
    try:
        accepted = (recover if recovery else log_in)(home, user, Manner(plain, speak))
    except UnknownUser as error:
        notify(f"dialogauth: {error}")
        accepted = False
    except (Locked, Unavailable) as error:
        if not recovery and getattr(error, "seconds", True):
            error.args = (f"{error} {Messages(home.settings.interface)('error.or-recover')}",)
        raise
    command = click.get_current_context().meta.get(_GUARDED)
    if accepted and command:
        _become(command, environment)
    # Unloading the models would only keep the caller waiting.
    os._exit(ACCEPTED if accepted else REJECTED)


def _become(command: list[str], environment: dict[str, str]) -> NoReturn:
    # Python ignores these, and a command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        notify(f"dialogauth: {command[0]!r} cannot be run: {getattr(error, 'strerror', error)}.")
        os._exit(NO_SUCH_COMMAND if isinstance(error, FileNotFoundError) else CANNOT_EXECUTE)
