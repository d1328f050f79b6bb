"""`dialogauth models`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import json_option, notify, pass_home, print_json
from dialogauth.domain.errors import Unavailable

if TYPE_CHECKING:
    from dialogauth.service.home import Home
    from dialogauth.service.models.inventory import Model


@click.group()
def models() -> None:
    """Fetch, verify, list and choose the recogniser and the speaker model.

    \b
    Examples:
      dialogauth models fetch
      dialogauth models choose --recogniser openai/whisper-base
    """


@models.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Copy from another machine's model folder, and use no network.",
)
@pass_home
def fetch(home: "Home", source: Path | None) -> None:
    """Install whatever is missing or damaged.

    \b
    Examples:
      dialogauth models fetch
      dialogauth models fetch --from /media/stick/models
    """
    from dialogauth.service.models.inventory import install_models, list_models

    install_models(home, notify, source)
    _show(list_models(home, verify=False))


@models.command("list")
@json_option
@pass_home
def list_(home: "Home", as_json: bool) -> None:
    """Show the models in use, and where they are.

    \b
    Example:
      dialogauth models list --json
    """
    from dialogauth.service.models.inventory import list_models

    _show(list_models(home, verify=False), as_json=as_json)


@models.command()
@json_option
@pass_home
def verify(home: "Home", as_json: bool) -> None:
    """Check every byte of the recogniser, and try the speaker model if it is there.

    \b
    Example:
      dialogauth models verify
    """
    from dialogauth.service.models.inventory import list_models

    found = list_models(home, verify=True)
    _show(found, as_json=as_json)
    for model in found:
        if model.state == "damaged" or (model.state == "missing" and model.role == "recogniser"):
            raise Unavailable(f"{model.path} is {model.state}. Run `dialogauth models fetch`.")


@models.command()
@click.option("--recogniser", metavar="NAME", help="A Whisper checkpoint: a hub name or a folder.")
@click.option(
    "--engine",
    type=click.Choice(["auto", "gmm"]),
    help="For new enrolments. `auto` is gmm+neural where its model can be had.",
)
@pass_home
def choose(home: "Home", recogniser: str | None, engine: str | None) -> None:
    """Change a model in the settings. A recogniser is installed and tried first.

    \b
    Examples:
      dialogauth models choose --recogniser openai/whisper-base
      dialogauth models choose --engine gmm
    """
    from dialogauth.service.models.recogniser import choose_recogniser

    if recogniser is None and engine is None:
        raise click.UsageError("Give --recogniser NAME or --engine NAME.")
    if recogniser is not None:
        choose_recogniser(home, recogniser)
        click.echo(f"The recogniser is now {home.settings.recogniser!r}.")
    if engine is not None:
        home.change_settings(engine=engine)
        click.echo(f"The engine is now {engine}. `dialogauth users rebuild` moves profiles to it.")


def _show(found: "list[Model]", *, as_json: bool = False) -> None:
    if as_json:
        print_json([asdict(model) | {"path": str(model.path)} for model in found])
        return
    for model in found:
        size = f"{model.size / 1e6:4.0f} MB"
        click.echo(f"{model.role:10}  {model.state:7}  {size}  {model.name}  {model.path}")
