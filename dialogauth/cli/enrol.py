"""`dialogauth enrol`, `dialogauth edit` and `dialogauth record`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.login import plain_option, speak_option
from dialogauth.cli.options import PATH, notify, pass_home

if TYPE_CHECKING:
    from dialogauth.service.home import Home
    from dialogauth.ui.terminal import Manner


force_option = click.option(
    "--force", is_flag=True, help="Add the speech even if it sounds like someone else's."
)
pam_option = click.option(
    "--pam",
    is_flag=True,
    help="As root: use PAM's store, and record as the person at this terminal.",
)
sound_env_option = click.option(
    "--sound-env", multiple=True, metavar="NAME=VALUE", help="As on the PAM line."
)


def _setting(
    home: "Home", user: str, plain: bool, speak: bool | None, pam: bool, sound_env: Sequence[str]
) -> "tuple[Home, Manner]":
    """Where the profile is kept, and how its owner is reached."""
    from dialogauth.ui.terminal import Manner

    if not pam:
        if sound_env:
            raise click.UsageError("--sound-env goes with --pam.")
        return home, Manner(plain, speak)
    if sys.platform != "linux" or os.geteuid() != 0:
        raise click.UsageError("--pam is for root on Linux. Run it with sudo.")
    if not all("=" in each for each in sound_env):
        raise click.UsageError("Write --sound-env as NAME=VALUE.")

    from dialogauth.service.pam.session import pam_home, sound_launcher

    chosen = click.get_current_context().meta
    home = pam_home(chosen.get("dialogauth.home"), chosen.get("dialogauth.models"))
    variables = dict(each.split("=", 1) for each in sound_env)
    return home, Manner(plain, speak, sound_launcher(user, variables))


@click.command()
@click.argument("user")
@click.option("--script", type=PATH, metavar="FILE", help="Enrol from recordings, not by speaking.")
@click.option("--add", is_flag=True, help="Add recordings from another day or microphone.")
@click.option("--replace", is_flag=True, help="Replace the profile that USER already has.")
@click.option("--save", type=PATH, metavar="DIR", help="Also write what was said as a script.")
@force_option
@pam_option
@sound_env_option
@plain_option
@speak_option
@pass_home
def enrol(
    home: "Home",
    user: str,
    script: Path | None,
    add: bool,
    replace: bool,
    save: Path | None,
    force: bool,
    plain: bool,
    speak: bool | None,
    pam: bool,
    sound_env: Sequence[str],
) -> None:
    """Teach dialogauth a person's voice and answers.

    It takes about three minutes. If it is interrupted, run it again to carry on.
    --add is the best cure for being rejected. It takes speech only: `edit` changes answers.

    \b
    Examples:
      dialogauth enrol mei
      dialogauth enrol mei --add
      dialogauth enrol mei --script recordings/enrol.toml
    """
    if add and replace:
        raise click.UsageError("Choose either --add or --replace, not both.")
    if force and not add:
        raise click.UsageError("--force goes with --add.")
    home, manner = _setting(home, user, plain, speak, pam, sound_env)
    if script is None:
        from dialogauth.ui import commands

        return commands.enrol(
            home,
            user,
            manner,
            add=add,
            replace=replace,
            force=force,
            save=save,
        )
    if save:
        raise click.UsageError("--save records from the microphone, so leave out --script.")

    from dialogauth.service.authenticator import Authenticator
    from dialogauth.service.scripts.enrol import enrol_from_script
    from dialogauth.ui.messages import Messages

    messages = Messages(home.settings.interface)
    codes = enrol_from_script(
        Authenticator(home), user, script, add=add, replace=replace, force=force, notify=notify
    )
    click.echo(messages("enrol.added" if add else "enrol.enrolled", user=user))
    if codes:
        click.echo("\n  ".join([messages("enrol.codes"), *codes]))
    return None


@click.command()
@click.argument("user")
@click.option("--script", type=PATH, metavar="FILE", help="Set the answers that FILE names.")
@force_option
@pam_option
@sound_env_option
@plain_option
@speak_option
@pass_home
def edit(
    home: "Home",
    user: str,
    script: Path | None,
    force: bool,
    plain: bool,
    speak: bool | None,
    pam: bool,
    sound_env: Sequence[str],
) -> None:
    """Change, add or drop answers and their wordings, or add a language.

    The voiceprint and the recovery codes stay.

    \b
    Examples:
      dialogauth edit mei
      dialogauth edit mei --script changes.toml
    """
    home, manner = _setting(home, user, plain, speak, pam, sound_env)
    if script is None:
        from dialogauth.ui import commands

        return commands.edit(home, user, manner, force=force)

    from dialogauth.service.authenticator import Authenticator
    from dialogauth.service.scripts.edit import edit_from_script
    from dialogauth.ui.messages import Messages

    changed = edit_from_script(Authenticator(home), user, script, force=force, notify=notify)
    messages = Messages(home.settings.interface)
    return click.echo(messages("edit.changed" if changed else "edit.unchanged", user=user))


@click.command()
@click.argument("user")
@click.argument("folder", type=PATH, metavar="DIR")
@plain_option
@speak_option
@pass_home
def record(home: "Home", user: str, folder: Path, plain: bool, speak: bool | None) -> None:
    """Record answers to USER's questions as a script for `replay`.

    Nothing is judged or granted. DIR must be new or empty.

    \b
    Example:
      dialogauth record mei monday && dialogauth replay monday/script.toml
    """
    from dialogauth.ui import commands

    commands.record(home, user, folder, commands.Manner(plain, speak))
