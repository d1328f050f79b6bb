"""`dialogauth train`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, notify, pass_home, print_json
from dialogauth.domain.errors import BadInput

if TYPE_CHECKING:
    from dialogauth.evaluation.dialog.report import DialogReport
    from dialogauth.evaluation.manifest import Clip
    from dialogauth.service.home import Home


@click.command()
@click.argument("corpora", metavar="MANIFEST...", type=PATH, nargs=-1, required=True)
@click.option("--adopt", is_flag=True, help="Use the refit for logins from now on.")
@click.option("--refit", is_flag=True, help="Only refit, even if there are background clips.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="trained",
    show_default=True,
    metavar="DIR",
    help="The folder for rebuilt models.",
)
@json_option
@pass_home
def train(
    home: "Home", corpora: tuple[Path, ...], adopt: bool, refit: bool, into: Path, as_json: bool
) -> None:
    """Refit the decision to your own people, or rebuild the voice models.

    Given enrol and test clips of ten or more people, it shows the error rates now and after a
    refit, and changes nothing without --adopt. Given background clips as well, it rebuilds all
    that the voice engines ship with. A folder stands for the manifest.tsv files in it.

    \b
    Examples:
      dialogauth train office/manifest.tsv
      dialogauth train office/manifest.tsv --adopt
      dialogauth train corpus/background corpus/dev --into dialogauth/voice/shipped
    """
    from dialogauth.evaluation.manifest import Role, read_manifest
    from dialogauth.evaluation.training.calibration import require_speakers

    manifests = [manifest for path in corpora for manifest in _manifests(path)]
    clips = [clip for manifest in manifests for clip in read_manifest(manifest)]
    require_speakers(clips)
    if refit or adopt or not any(clip.role is Role.BACKGROUND for clip in clips):
        _refit(home, clips, adopt, as_json)
        return
    from dialogauth.evaluation.training.rebuild import rebuild

    engines = rebuild(manifests, clips, home, into)
    if as_json:
        print_json({"folder": str(into), "engines": engines})
    else:
        click.echo(f"Trained {' and '.join(engines)} into {into}.")


def _manifests(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := [*path.glob("manifest.tsv")] or sorted(path.glob("*/manifest.tsv")):
        return found
    raise BadInput(f"{path} holds no manifest.tsv. Name the manifest itself.")


def _refit(home: "Home", clips: "list[Clip]", adopt: bool, as_json: bool) -> None:
    from dialogauth.evaluation.training.calibration import CalibrationTrials
    from dialogauth.evaluation.training.refit import adopt as adopt_fit
    from dialogauth.evaluation.training.refit import before_and_after
    from dialogauth.evaluation.trials import PreparedCorpus
    from dialogauth.service.engines import open_engine

    engine = open_engine(home)
    trials = CalibrationTrials.of(PreparedCorpus.prepare(clips, engine))
    reports = before_and_after(trials, home)
    if adopt:
        adopt_fit(trials, home)
    if as_json:
        figures = {name: report.as_json() for name, report in reports.items()}
        print_json({"engine": engine.name, **figures, "adopted": adopt})
        return
    _show(reports, f"{engine.name} engine, {home.settings.level} level")
    notify(
        f"Adopted. To undo it, delete {home.calibration_file} and {home.weights_file}."
        if adopt
        else "Nothing was changed. To use the refit, run this again with --adopt."
    )


def _show(reports: "dict[str, DialogReport]", title: str) -> None:
    from rich.console import Console
    from rich.table import Table

    from dialogauth.evaluation.dialog.simulated_speakers import OWNER
    from dialogauth.evaluation.formatting import percent, with_interval
    from dialogauth.evaluation.manifest import ALL

    columns = [report.sets[ALL] for report in reports.values()]
    table = Table("", *(name.capitalize() for name in reports), title=title, box=None)
    table.caption = "Each speaker was left out of their refit. In brackets: 95 % intervals."
    for part in columns[0]:
        label = f"{part} {'rejected' if part == OWNER else 'accepted'}, %"
        table.add_row(label, *(with_interval(percent(parts[part].errors)) for parts in columns))
    table.add_row("owner's answers", *(with_interval(parts[OWNER].answers) for parts in columns))
    Console().print(table)
