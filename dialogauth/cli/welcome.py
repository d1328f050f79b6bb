"""Bare `dialogauth`."""

import getpass
import os
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import pass_home

if TYPE_CHECKING:
    from dialogauth.service.home import Home


@click.command()
@pass_home
def welcome(home: "Home", plain: bool = False, speak: bool | None = None) -> None:
    """Lead a newcomer through a microphone check, an enrolment and a first login."""
    if not (plain or os.isatty(0)):
        return click.echo(click.get_current_context().find_root().get_help())

    from dialogauth.ui import commands
    from dialogauth.ui.terminal import log_in

    manner = commands.Manner(plain, speak)
    wish = commands.welcome(home, getpass.getuser(), manner)
    if wish and wish.action == "login":
        raise SystemExit(not log_in(home, wish.user, manner, via="practice"))
    if wish and wish.action == "edit":
        commands.edit(home, wish.user, manner)
    elif wish:
        commands.enrol(home, wish.user, manner, add=wish.action == "add")
    return None
