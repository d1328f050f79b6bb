"""`dialogauth evaluate dialog`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json
from dialogauth.domain.settings import Level, Order

if TYPE_CHECKING:
    from dialogauth.evaluation.dialog.report import DialogReport
    from dialogauth.service.home import Home

NOTE = (
    "Voice scores are real. The manifest has no profile answers, so content results are drawn "
    "at the rates that `evaluate answers` measured. Intervals are 95 %, from resampling speakers."
)


@click.command()
@click.argument("manifest", type=PATH)
@click.option("--level", type=click.Choice([*map(str, Level)]), help="[default: the setting]")
@click.option("--order", type=click.Choice([*map(str, Order)]), help="[default: the setting]")
@click.option(
    "--cross-validate",
    is_flag=True,
    help="Judge each speaker by a calibration and weights refitted without them.",
)
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw errors against dialog length.")
@json_option
@pass_home
def dialog(
    home: "Home",
    manifest: Path,
    level: str | None,
    order: str | None,
    cross_validate: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Drive whole logins as the owner and as each rival.

    \b
    Example:
      dialogauth evaluate dialog recordings/manifest.tsv --plot dialog.png
    """
    from dialogauth.evaluation.manifest import read_manifest
    from dialogauth.evaluation.training.refit import decide, measure_logins
    from dialogauth.evaluation.trials import PreparedCorpus
    from dialogauth.service.engines import open_engine

    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        raise click.BadParameter("name a .png, .svg or .pdf file in a folder that exists.")
    chosen = Level(level or home.settings.level)
    engine = open_engine(home)
    corpus = PreparedCorpus.prepare(read_manifest(manifest), engine, in_parts=True)
    asked = Order(order or home.settings.order)
    (decision,) = decide(corpus, [engine], home, chosen, cross_validate=cross_validate)
    report = measure_logins(corpus, decision, home.bank, asked)

    title = f"{engine.name} engine, {chosen} level"
    if plot:
        from dialogauth.evaluation.dialog.plot import save_dialog_plot

        save_dialog_plot(plot, report, title)
    if as_json:
        print_json({"engine": engine.name, "level": chosen, **report.as_json(), "note": NOTE})
    else:
        _show(report, title)


def _show(report: "DialogReport", title: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from dialogauth.evaluation.dialog.simulated_speakers import OWNER
    from dialogauth.evaluation.formatting import as_cell
    from dialogauth.evaluation.metrics import Estimate

    def cell(estimate: Estimate, scale: int = 100) -> str:
        return "{:.2f} ({:.2f}-{:.2f})".format(*(scale * part for part in estimate))

    rates = Table("Set", "Who", "%", "Answers", "Logins", title=title, box=None)
    for name, parts in report.sets.items():
        for part, figures in parts.items():
            rates.add_row(
                as_cell(name if part == OWNER else ""),
                f"{part} {'rejected' if part == OWNER else 'accepted'}",
                cell(figures.errors),
                cell(figures.answers, 1),
                f"{figures.dialogs:,}",
            )
    clones = Table("Logins overheard", "Accepted, %", box=None)
    clones.title = "A perfect clone of the voice"
    for overheard, accepted in report.clones.items():
        clones.add_row(str(overheard), cell(accepted))
    lengths = Table("Dialog", "Answers", "Owners rejected, %", box=None)
    lengths.title = "By voice alone, at equal false accepts"
    for answers, rejected in report.fixed.items():
        lengths.add_row("fixed", str(answers), cell(rejected))
    adaptive = report.voice_alone
    lengths.add_row("adaptive", f"{adaptive.answers.value:.2f}", cell(adaptive.errors))
    Console().print(rates, "", clones, "", lengths, "", Text(NOTE), sep="\n")
