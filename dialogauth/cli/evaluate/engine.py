"""`dialogauth evaluate conditions` and `dialogauth evaluate ablation`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from dialogauth.service.home import Home


@click.command()
@click.argument("manifest", type=PATH)
@click.option("--noise", "noises", type=PATH, multiple=True, metavar="FILE", help="A noise to add.")
@click.option("--room", type=PATH, metavar="FILE", help="A room's impulse response.")
@click.option(
    "--clips",
    "most",
    type=click.IntRange(min=3),
    metavar="N",
    help="Save time: use only the first N clips of each session.",
)
@json_option
@pass_home
def conditions(
    home: "Home",
    manifest: Path,
    noises: tuple[Path, ...],
    room: Path | None,
    most: int | None,
    as_json: bool,
) -> None:
    """Measure voice errors in noise, in a room, and through poorer microphones.

    \b
    Example:
      dialogauth evaluate conditions office/manifest.tsv --noise canteen.wav --room hall.wav
    """
    from dialogauth.audio.files import read_audio
    from dialogauth.evaluation.formatting import with_interval
    from dialogauth.evaluation.manifest import read_manifest
    from dialogauth.evaluation.voice import conditions as testing
    from dialogauth.service.engines import open_engine
    from dialogauth.service.policy import load_policy

    clips, engine = read_manifest(manifest), open_engine(home)
    sounds = {path.stem: read_audio(path).samples for path in noises}
    tested = testing.conditions(sounds, read_audio(room).samples if room else None)
    threshold = load_policy(home, engine.name).voice_threshold
    clips = testing.first_clips(clips, most or len(clips))
    found = testing.measure_conditions(clips, engine, tested, threshold)
    if as_json:
        errors = {name: {s: asdict(e) for s, e in sides.items()} for name, sides in found.items()}
        print_json({"engine": engine.name, "threshold": threshold, "conditions": errors})
        return
    _show(
        f"{engine.name}, {testing.ANSWERS} answers, accepted at a log ratio of {threshold:.1f}",
        ("Condition", "Marks", "EER %", "False accepts %", "Owners rejected %"),
        (
            (name, side, *map(with_interval, asdict(errors).values()))
            for name, sides in found.items()
            for side, errors in sides.items()
        ),
    )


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
    from dialogauth.evaluation.training.calibration import require_speakers
    from dialogauth.evaluation.trials import ANSWER_COUNTS
    from dialogauth.evaluation.voice.ablation import ablate
    from dialogauth.service.engines import open_engine

    clips = read_manifest(background) + read_manifest(manifest)
    require_speakers(clips)
    steps = ablate(clips, open_engine(home), open_engine(home, "gmm"))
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
