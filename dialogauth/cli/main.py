"""The `dialogauth` command, and the exit status of each kind of failure."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from dialogauth.cli.options import folder_options
from dialogauth.domain.errors import BadInput, DialogAuthError, Locked
from dialogauth.domain.text import printable

BAD_INPUT, LOCKED, COULD_NOT_RUN = 2, 3, 4

_MODULES = {
    "demo": "replay",
    "enrol": "enrol",
    "edit": "enrol",
    "login": "login",
    "replay": "replay",
    "record": "enrol",
    "check-answer": "answers",
    "questions": "answers",
    "users": "admin.users",
    "audit": "admin.audit",
    "report": "admin.report",
    "backup": "admin.backup",
    "restore": "admin.backup",
    "pam": "pam",
    "models": "models",
    "doctor": "doctor",
    "evaluate": "evaluate",
    "train": "train",
    "completion": "completion",
}


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "enrol" if cmd_name == "enroll" else cmd_name
        if name not in _MODULES:
            return None
        module = import_module(f"dialogauth.cli.{_MODULES[name]}")
        command: click.Command = getattr(module, name.replace("-", "_"))
        return command


@click.group(cls=_Commands, invoke_without_command=True)
@click.version_option(package_name="dialogauth", prog_name="dialogauth")
@click.option("--plain", is_flag=True, help="Lead a newcomer line by line, for screen readers.")
@click.option("--speak", is_flag=True, default=None, help="Read everything aloud to a newcomer.")
@folder_options
@click.pass_context
def dialogauth(context: click.Context, plain: bool, speak: bool | None) -> None:
    """Log in through a short spoken conversation, in English or Cantonese.

    With no command, it leads you through a microphone check, enrolment and a first login.

    \b
    Examples:
      dialogauth demo
      dialogauth enrol mei
      dialogauth login mei -- ./open-vault
    """
    if context.invoked_subcommand is None:
        from dialogauth.cli.welcome import welcome

        context.invoke(welcome, plain=plain, speak=speak)


def main() -> NoReturn:
    if sys.argv[1:]:
        # Completion passes no arguments. It exits 0, which must never pass for a login.
        os.environ.pop("_DIALOGAUTH_COMPLETE", None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A locale without Chinese must not turn a result into a traceback.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(dialogauth.main(prog_name="dialogauth", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _fail(error.format_message(), BAD_INPUT)
    except click.Abort:
        _fail("Cancelled.", COULD_NOT_RUN)
    except BadInput as error:
        _fail(str(error), BAD_INPUT)
    except Locked as error:
        _fail(str(error), LOCKED)
    except (DialogAuthError, OSError) as error:
        _fail(str(error), COULD_NOT_RUN)


def _fail(message: str, status: int) -> NoReturn:
    try:
        sys.stdout.flush()
        click.echo(f"dialogauth: {printable(message)}", err=True)
    finally:
        # An orderly exit would wait for a model that is still loading.
        os._exit(status)
