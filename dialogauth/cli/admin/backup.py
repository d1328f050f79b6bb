"""`dialogauth backup` and `dialogauth restore`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.admin.console import counted
from dialogauth.cli.options import PATH, notify, pass_home
from dialogauth.domain.errors import Unavailable

if TYPE_CHECKING:
    from dialogauth.service.admin.backup import Contents, Restored
    from dialogauth.service.home import Home


@click.command(epilog="Example: dialogauth backup monday.backup")
@click.argument("file", type=PATH)
@pass_home
def backup(home: "Home", file: Path) -> None:
    """Write every user and the audit trail to a new encrypted FILE.

    Only the store's key opens it, and the key is not in it. Logins can go on meanwhile.
    """
    from dialogauth.service.admin.backup import back_up

    contents = back_up(home, file)
    click.echo(f"Backed up {_describe(contents)} to {file}.")
    if contents.damaged:
        raise Unavailable(
            f"Left out as damaged: {', '.join(map(repr, contents.damaged))}. "
            "Keep your earlier backups."
        )
    notify(f"Keep a copy of {home.store.vault.key_file} elsewhere: nothing else opens the backup.")


@click.command()
@click.argument("file", type=PATH)
@click.option("--key", type=PATH, metavar="FILE", help="The backup's key, if not this store's.")
@click.option("--replace", is_flag=True, help="Replace all the users that the store has now.")
@click.option("--check", is_flag=True, help="Only check that the backup opens and is whole.")
@pass_home
def restore(home: "Home", file: Path, key: Path | None, replace: bool, check: bool) -> None:
    """Put back the users and audit trail in a backup FILE.

    \b
    Examples:
      dialogauth restore monday.backup --check
      dialogauth restore monday.backup --key old-store.key
    """
    from dialogauth.service.admin import backup as backups

    if check:
        click.echo(f"{file} is whole: {_describe(backups.check_backup(home, file, key))}.")
    else:
        restored = backups.restore(home, file, key, replace=replace)
        click.echo(f"Restored {_describe(restored)}.")
        report_restored(restored)


def report_restored(restored: "Restored") -> None:
    if names := ", ".join(map(repr, restored.without_codes)):
        notify(
            f"No recovery code is known to be unused for {names}. "
            "Issue new ones with `dialogauth users codes USER`."
        )
    if names := ", ".join(map(repr, restored.disabled)):
        notify(
            f"Disabled, because they were or may have been since the copy was made: {names}. "
            "To let them in, run `dialogauth users enable USER`."
        )
    for remnant in restored.remnants:
        notify(str(remnant))


def _describe(contents: "Contents") -> str:
    users = counted(len(contents.users), "user", "users")
    return f"{users} and {counted(contents.entries, 'audit entry', 'audit entries')}"
