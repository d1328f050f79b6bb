"""`dialogauth evaluate voice` and `dialogauth evaluate papers`."""

from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from dialogauth.cli.options import PATH, json_option, notify, pass_home, print_json
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import EngineName
from dialogauth.domain.questions import language_tag

if TYPE_CHECKING:
    from dialogauth.service.home import Home

# Named here as well as where they are built, so that `--help` loads no numerical library.
PAPER_SYSTEMS = (
    *(
        f"{cepstra}-{model}{band}"
        for model in ("gmm", "hmm")
        for band in ("", "-telephone")
        for cepstra in ("lpcc", "mfcc")
    ),
    "kl-tnorm",
)
FUSION_RULES = ("mean", "weighted", "median", "max", "min")
_SYSTEMS = (*get_args(EngineName), *PAPER_SYSTEMS)


@click.command()
@click.argument("manifest", type=PATH)
@click.option(
    "--system",
    type=click.Choice(_SYSTEMS, case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(_SYSTEMS)}. [default: the engine in use]",
)
@click.option(
    "--trials",
    "trials_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write every trial's score to this TSV file.",
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Draw det.png and scores.png in this folder.",
)
@click.option(
    "--enrol-language", type=language_tag, metavar="TAG", help="Enrol on this language alone."
)
@click.option(
    "--test-language", type=language_tag, metavar="TAG", help="Test on this language alone."
)
@click.option(
    "--components",
    type=click.Choice([2**power for power in range(11)]),
    metavar="N",
    help="Papers' systems: Gaussians in a mixture, a power of two. [default: 32; HMM 4]",
)
@click.option(
    "--cohort",
    type=click.IntRange(min=0),
    metavar="N",
    help="Papers' systems: speakers in a cohort. [default: 10]",
)
@click.option(
    "--fusion",
    type=click.Choice(FUSION_RULES),
    help="Papers' systems: how several answers' scores are joined. [default: mean]",
)
@click.option(
    "--cross-validate",
    is_flag=True,
    help="Engines: judge each speaker by a calibration refitted without them.",
)
@json_option
@pass_home
def voice(
    home: "Home",
    manifest: Path,
    system: str | None,
    trials_file: Path | None,
    plots: Path | None,
    enrol_language: str | None,
    test_language: str | None,
    cross_validate: bool,
    as_json: bool,
    **variations: object,
) -> None:
    """Measure how well voices are told apart, with 1, 3 and 5 answers.

    MANIFEST is a table with the columns path, speaker and role (enrol or test).

    \b
    Examples:
      dialogauth evaluate voice office/manifest.tsv --plots office/plots
      dialogauth evaluate voice office/manifest.tsv --system lpcc-gmm --cohort 5 --json
    """
    from rich.console import Console

    from dialogauth.evaluation.manifest import in_languages, read_manifest
    from dialogauth.evaluation.voice import report as voice_report
    from dialogauth.evaluation.voice.scoring import score_system
    from dialogauth.service.engines import engine_in_use

    clips = in_languages(read_manifest(manifest), enrol_language, test_language)
    _prepare_outputs(trials_file, plots, [manifest, *(clip.path for clip in clips)])
    system = system or engine_in_use(home)
    chosen = {name: value for name, value in variations.items() if value is not None}
    by_answers, unusable = score_system(home, clips, system, chosen, cross_validate=cross_validate)
    results = voice_report.measure(by_answers)
    if as_json:
        print_json(
            {"system": system, **voice_report.as_json(results), "unusable": sorted(unusable)}
        )
    else:
        Console().print(voice_report.as_table(results, system))
    if unusable:
        notify(f"Clips with no usable speech: {len(unusable)}, such as {min(unusable)!r}.")
    if trials_file:
        voice_report.write_trials(trials_file, by_answers)
    if plots:
        from dialogauth.evaluation.voice.plots import save_plots

        save_plots(plots, results, system)


def _prepare_outputs(trials_file: Path | None, plots: Path | None, inputs: list[Path]) -> None:
    """Find a bad output path before the long work, not after it."""
    try:
        if plots:
            plots.mkdir(parents=True, exist_ok=True)
        if trials_file:
            if trials_file.exists() and any(map(trials_file.samefile, inputs)):
                raise BadInput(f"{trials_file} is an input. Give --trials another name.")
            trials_file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be written: {error.strerror}.") from None


@click.command()
@click.argument("manifest", type=PATH)
@json_option
@pass_home
def papers(home: "Home", manifest: Path, as_json: bool) -> None:
    """Rerun the two papers' comparisons, and set their figures beside the results.

    \b
    Example:
      dialogauth evaluate papers corpus/dev/manifest.tsv
    """
    from dataclasses import asdict

    from rich.console import Console

    from dialogauth.evaluation.baselines.experiments import PaperExperiments, results_table
    from dialogauth.evaluation.manifest import read_manifest
    from dialogauth.service.engines import open_engine

    experiments = PaperExperiments(read_manifest(manifest), open_engine(home, "gmm")).results()
    if as_json:
        print_json({title: list(map(asdict, found)) for title, found in experiments.items()})
        return
    console = Console(highlight=False)
    for title, found in experiments.items():
        console.print(results_table(title, found) if found else f"{title}: no clips for this.\n")
    console.print(
        "In brackets: 95 % intervals from resampling speakers. The papers used other corpora; "
        "a pair of their figures is for men and for women."
    )
