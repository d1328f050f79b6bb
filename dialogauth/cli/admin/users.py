"""`dialogauth users`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.admin.backup import report_restored
from dialogauth.cli.admin.console import Columns, cell, confirm, yes_option
from dialogauth.cli.options import PATH, folder_options, json_option, notify, pass_home, print_json
from dialogauth.domain.errors import BadInput, DialogAuthError, Unavailable

if TYPE_CHECKING:
    from dialogauth.service.home import Home
    from dialogauth.service.profiles import Rebuilt

_LISTED = ("user", "status", "engine", "failures", "enrolled", "last_login")
_passphrase_option = click.option(
    "--passphrase-file", type=PATH, metavar="FILE", help="Read the passphrase here, and do not ask."
)


@click.group()
@folder_options
def users() -> None:
    """List, unlock, move and delete enrolled people.

    \b
    Examples:
      dialogauth users list
      dialogauth users unlock mei
    """


@users.command("list", epilog="Example: dialogauth users list --json")
@json_option
@pass_home
def list_users(home: "Home", as_json: bool) -> None:
    """List everyone, with their status."""
    import msgspec

    from dialogauth.service.admin import users as administration

    summaries = administration.list_users(home)
    if as_json:
        print_json(msgspec.to_builtins(summaries))
    elif summaries:
        heading = [name.replace("_", " ").upper() for name in _LISTED]
        rows = ([cell(getattr(summary, name)) for name in _LISTED] for summary in summaries)
        Columns().print([heading, *rows])
    else:
        notify("Nobody is enrolled. Start with `dialogauth enrol USER`.")


@users.command(epilog="Example: dialogauth users show mei")
@click.argument("user")
@json_option
@pass_home
def show(home: "Home", user: str, as_json: bool) -> None:
    """Check USER's records, and show all but their answers."""
    import msgspec

    from dialogauth.service.admin.users import describe

    details = describe(home, user)
    if as_json:
        print_json(msgspec.to_builtins(details))
    else:
        fields = vars(details).items()
        Columns().print((name.replace("_", " ").capitalize(), cell(it)) for name, it in fields)


@users.command(epilog="Example: dialogauth users disable mei")
@click.argument("user")
@pass_home
def disable(home: "Home", user: str) -> None:
    """Refuse USER's logins and recovery codes, even a login under way."""
    from dialogauth.service.admin.users import set_disabled

    set_disabled(home, user, True)
    click.echo(f"Disabled {user!r}.")


@users.command(epilog="Example: dialogauth users enable mei")
@click.argument("user")
@pass_home
def enable(home: "Home", user: str) -> None:
    """Let a disabled USER log in again."""
    from dialogauth.service.admin.users import set_disabled

    set_disabled(home, user, False)
    click.echo(f"Enabled {user!r}.")


@users.command(epilog="Example: dialogauth users unlock mei")
@click.argument("user")
@pass_home
def unlock(home: "Home", user: str) -> None:
    """Clear USER's failures, wait and pinned questions."""
    from dialogauth.service.admin import users as administration

    administration.unlock(home, user)
    click.echo(f"Unlocked {user!r}.")


@users.command(epilog="Example: dialogauth users codes mei")
@click.argument("user")
@pass_home
def codes(home: "Home", user: str) -> None:
    """Give USER new recovery codes, and cancel the old ones."""
    from dialogauth.service.admin.users import issue_codes

    issued = issue_codes(home, user)
    notify("Each code works once. Keep them safe: they cannot be shown again.")
    click.echo("\n".join(issued))


@users.command(epilog="Example: dialogauth users rebuild --all")
@click.argument("names", metavar="[USER]...", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Rebuild everyone.")
@pass_home
def rebuild(home: "Home", names: tuple[str, ...], everyone: bool) -> None:
    """Make voiceprints again from the kept recordings, after a model changes."""
    if everyone == bool(names):
        raise BadInput("Name the users to rebuild, or give --all.")
    from dialogauth.domain.progress import track
    from dialogauth.service import profiles
    from dialogauth.service.admin import users as administration

    listed = administration.list_users(home) if everyone else []
    chosen = [*names, *(summary.user for summary in listed if summary.status != "unfinished")]
    failures = shut_out = 0
    for user in track(chosen, "Rebuilding"):
        try:
            rebuilt = profiles.rebuild(home, user)
        except DialogAuthError as error:
            if len(chosen) == 1:
                raise
            failures += 1
            notify(f"Skipped {user!r}: {error}")
            continue
        click.echo(f"Rebuilt {user!r} with {rebuilt.profile.engine}.")
        shut_out += not rebuilt.can_log_in
        _report_answers(rebuilt)
    counts = {"could not be rebuilt": failures, "cannot log in": shut_out}
    if troubles := [f"{count} of {len(chosen)} {what}." for what, count in counts.items() if count]:
        raise Unavailable(" ".join(troubles))


@users.command(epilog="Example: dialogauth users export mei mei.export")
@click.argument("user")
@click.argument("file", type=PATH)
@_passphrase_option
@pass_home
def export(home: "Home", user: str, file: Path, passphrase_file: Path | None) -> None:
    """Write USER to a new FILE under a passphrase, for another store."""
    from dialogauth.service.admin.backup import export_user

    home.store.profile(user)  # A mistyped name is reported before the passphrase is asked for.
    export_user(home, user, file, _passphrase(passphrase_file, twice=True))
    click.echo(f"Exported {user!r} to {file}.")


@users.command("import", epilog="Example: dialogauth users import mei.export")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_passphrase_option
@click.option("--user", metavar="USER", help="Refuse a file that holds anyone else.")
@click.option("--replace", is_flag=True, help="Overwrite a user of the same name.")
@pass_home
def import_(
    home: "Home", file: Path, passphrase_file: Path | None, user: str | None, replace: bool
) -> None:
    """Add the user in a FILE that `users export` wrote."""
    from dialogauth.service.admin.backup import import_user

    passphrase = _passphrase(passphrase_file, twice=False)
    imported = import_user(home, file, passphrase, replace=replace, expected=user)
    click.echo(f"Imported {imported.users[0]!r}.")
    report_restored(imported)


@users.command(epilog="Example: dialogauth users delete mei")
@click.argument("user")
@click.option("--unfinished", is_flag=True, help="Erase only an interrupted enrolment.")
@yes_option
@pass_home
def delete(home: "Home", user: str, unfinished: bool, yes: bool) -> None:
    """Erase USER's answers, voiceprint, recordings and codes."""
    from dialogauth.service.admin import users as administration

    what = f"the unfinished enrolment of {user!r}" if unfinished else repr(user)
    confirm(f"Erase {what} for good?", yes)
    erase = administration.delete_unfinished if unfinished else administration.delete
    remnants = erase(home, user)
    click.echo(f"Erased {what}. Backups and exports made earlier are not changed.")
    for remnant in remnants:
        notify(str(remnant))


@users.command(epilog="Example: dialogauth users scrub")
@click.option("--pause-logins", is_flag=True, help="Let logins wait while a table is rewritten.")
@pass_home
def scrub(home: "Home", pause_logins: bool) -> None:
    """Take erased data out of PostgreSQL's files, where that had to wait."""
    from dialogauth.service.admin import users as administration

    if remnants := administration.scrub(home, pause_logins=pause_logins):
        raise Unavailable(" ".join(map(str, remnants)))
    click.echo("No erasure is pending.")


def _report_answers(rebuilt: "Rebuilt") -> None:
    user = rebuilt.profile.user
    edit = shlex.join(["dialogauth", "edit", user])
    for question in rebuilt.unreadable:
        notify(
            f"{user!r} is no longer asked {question!r}: their answer does not read as its "
            f"present kind. Put the question back as it was, or run `{edit}`."
        )
    if not rebuilt.can_log_in:
        notify(
            f"{user!r} cannot log in: their answers are too few, or too easy to guess, for the "
            f"present level and questions. Run `{edit}`."
        )


def _passphrase(file: Path | None, *, twice: bool) -> str:
    from dialogauth.domain.files import read_text

    if file:
        return read_text(file).strip()
    return str(
        click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True)
    ).strip()
