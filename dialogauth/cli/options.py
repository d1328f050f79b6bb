"""What the commands share: finding the home, and printing results."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _remember(context: click.Context, option: click.Parameter, folder: Path | None) -> None:
    if folder is not None:
        context.meta[f"dialogauth.{option.name}"] = folder


def folder_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Accept `--home` and `--models`, before or after the name of a command."""
    for name, about in (
        ("--models", "The model folder [env: DIALOGAUTH_MODELS]."),
        ("--home", "The folder of settings, store and key [env: DIALOGAUTH_HOME]."),
    ):
        command = click.option(
            name, type=PATH, metavar="DIR", callback=_remember, expose_value=False, help=about
        )(command)
    return command


def pass_home(command: Callable[..., Any]) -> Callable[..., Any]:
    """Call the command with the chosen `Home` as its first argument."""

    @wraps(command)
    def with_home(*args: object, **kwargs: object) -> object:
        from dialogauth.service.home import Home

        chosen = click.get_current_context().meta
        home = Home(chosen.get("dialogauth.home"), chosen.get("dialogauth.models"))
        return command(home, *args, **kwargs)

    return folder_options(with_home)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False))


def notify(message: str) -> None:
    """Say something beside the result, where it cannot spoil piped output."""
    click.echo(message, err=True)
