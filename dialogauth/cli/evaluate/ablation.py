"""`dialogauth evaluate ablation`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from dialogauth.service.home import Home


@click.command()
@click.argument("background", type=PATH)
@click.argument("manifest", type=PATH)
@json_option
@pass_home
def ablation(home: "Home", background: Path, manifest: Path, as_json: bool) -> None:
    """Leave out each step of the voice engines in turn, and measure what it bought.

    \b
    Example:
      dialogauth evaluate ablation corpus/background/manifest.tsv corpus/dev/manifest.tsv
    """
    from dialogauth.evaluation.formatting import with_interval
    from dialogauth.evaluation.manifest import read_manifest
    from dialogauth.evaluation.trials import ANSWER_COUNTS, require_trials
    from dialogauth.evaluation.voice.ablation import ablate
    from dialogauth.service.engines import open_engine

    clips = read_manifest(background) + read_manifest(manifest)
    require_trials(clips)
    steps = ablate(clips, open_engine(home))
    if as_json:
        print_json({name: asdict(step) for name, step in steps.items()})
        return
    _show(
        "EER % by number of answers, and its change",
        ("System", *map(str, ANSWER_COUNTS)),
        (
            (name, *(f"{step.eer[n]:.2f}; {with_interval(step.change[n])}" for n in step.eer))
            for name, step in steps.items()
        ),
    )


def _show(title: str, headings: "Sequence[str]", rows: "Iterable[Sequence[str]]") -> None:
    from rich.console import Console
    from rich.table import Table

    from dialogauth.evaluation.formatting import as_cell

    table = Table(*headings, title=title, box=None)
    table.caption = "In brackets: 95 % intervals from resampling speakers."
    for row in rows:
        table.add_row(*map(as_cell, row))
    Console().print(table)
