"""`dialogauth evaluate conditions`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json

if TYPE_CHECKING:
    from dialogauth.evaluation.conditions.report import Outcomes
    from dialogauth.service.home import Home

# Named here as well as where they are built, so that `--help` loads no numerical library.
NAMES = ("as recorded", "clatter", "desk", "moved", "headset", "other language")
NOTE = (
    "Voice scores are real. Content results are drawn at the rates measured in each condition, on "
    "a sample of the clips whose text is an answer; without such clips, at the shipped rates."
)


def _recordings(name: str, about: str) -> Callable[[Any], Any]:
    return click.option(name, type=PATH, multiple=True, metavar="PATH", help=about)


@click.command()
@click.argument("manifest", type=PATH)
@_recordings("--clatter", "Keyboards and clocks.")
@_recordings("--noise", "Noises to add to the babble at a desk.")
@_recordings("--room", "Rooms' impulse responses.")
@_recordings("--microphone", "Microphones' impulse responses.")
@click.option("--only", type=click.Choice(NAMES), multiple=True, help="Only these conditions.")
@click.option("--seed", default=0, type=click.IntRange(min=0), help="Draw other desks.")
@click.option(
    "--clips",
    "most",
    type=click.IntRange(min=3),
    metavar="N",
    help="Save time: use only the first N clips of each session.",
)
@click.option(
    "--cross-validate",
    is_flag=True,
    help="Judge each speaker by a calibration and weights refitted without them.",
)
@json_option
@pass_home
def conditions(
    home: "Home",
    manifest: Path,
    only: tuple[str, ...],
    seed: int,
    most: int | None,
    cross_validate: bool,
    as_json: bool,
    **paths: tuple[Path, ...],
) -> None:
    """Drive whole logins in clatter, at a desk, through a headset and in another language.

    Each PATH is a file or a folder, and may be given more than once. Simulated sounds stand in
    for any that are left out.

    \b
    Example:
      dialogauth evaluate conditions office/manifest.tsv --noise canteen.wav --room rooms
    """
    from dialogauth.evaluation.conditions.run import as_plain, measure_conditions

    found = measure_conditions(home, manifest, only or NAMES, paths, seed, most, cross_validate)
    if as_json:
        print_json({"conditions": as_plain(found), "note": NOTE})
    else:
        _show(found)


def _show(found: "dict[str, Outcomes]") -> None:
    from rich.console import Console
    from rich.table import Table

    from dialogauth.domain.decision import Rival
    from dialogauth.evaluation.answers import report
    from dialogauth.evaluation.conditions.report import PERSONAS
    from dialogauth.evaluation.formatting import percent, with_interval
    from dialogauth.evaluation.manifest import ALL

    console = Console(highlight=False)
    headings = ("Owners rejected", "Insiders accepted", "Replayers accepted", "Insiders, worst set")
    for engine in dict.fromkeys(engine for each in found.values() for engine in each.logins):
        table = Table("Condition", *headings, title=f"{engine} engine, in percent", box=None)
        for name, outcomes in found.items():
            sets = outcomes.logins[engine]
            rates = (with_interval(percent(sets[ALL][persona].errors)) for persona in PERSONAS)
            worst = max(own[Rival.INSIDER].errors.value for own in sets.values())
            table.add_row(name, *rates, f"{100 * worst:.2f}")
        console.print(table, "")
    for name, outcomes in found.items():
        if outcomes.answers:
            console.print(report.as_table(report.by_set(outcomes.answers), name), "")
    console.print(f"{NOTE} In brackets: 95 % intervals from resampling speakers.")
