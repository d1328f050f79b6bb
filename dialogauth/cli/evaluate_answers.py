"""`dialogauth evaluate answers`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json
from dialogauth.domain.errors import BadInput

if TYPE_CHECKING:
    from dialogauth.service.home import Home


@click.command()
@click.argument("file", type=PATH)
@json_option
@pass_home
def answers(home: "Home", file: Path, as_json: bool) -> None:
    """Measure how well right answers are told from wrong ones.

    FILE is a table of typed cases, with the columns question, enrolled, heard and expected; or a
    manifest of recordings, with path, speaker, role and text.

    \b
    Examples:
      dialogauth evaluate answers cases.tsv
      dialogauth evaluate answers office/manifest.tsv --json
    """
    measure = _recordings if _is_manifest(file) else _cases
    measure(home, file, as_json)


def _is_manifest(file: Path) -> bool:
    """Anything else is read as cases, whose reader says what is wrong with it."""
    from dialogauth.evaluation.tables import read_table

    try:
        return "expected" not in read_table(file, ["path"])[0].cells
    except BadInput as error:
        if "has no column named" not in str(error):
            raise
        return False


def _cases(home: "Home", file: Path, as_json: bool) -> None:
    from dialogauth.evaluation.answer_cases import judge_cases, tally

    cases = judge_cases(file, home.bank)
    counts = tally([(case.expected, case.result) for case in cases])
    wrong = [case for case in cases if case.result is not case.expected]
    if as_json:
        print_json({**counts, "wrong": [case._asdict() for case in wrong]})
        return
    for case in wrong:
        click.echo(
            f"Line {case.line}: {case.heard!r} for {case.enrolled!r} "
            f"gave {case.result}, not {case.expected}."
        )
    click.echo(
        f"{counts['correct']} of {len(cases)} right ({counts['correct'] / len(cases):.1%}); "
        f"false matches: {counts['false_matches']}."
    )


def _recordings(home: "Home", file: Path, as_json: bool) -> None:
    from rich.console import Console

    from dialogauth.evaluation import answer_report as report
    from dialogauth.evaluation.answer_trials import read_trials
    from dialogauth.service.hearing import load_listener

    trials = read_trials(file, home.bank)
    # Each core takes a clip of its own.
    results = report.listen_to(trials, load_listener(home, threads=1))
    if as_json:
        print_json({**report.as_json(results), "clips": len(trials)})
        return
    console = Console(highlight=False)
    console.print(report.as_table(report.by_set(results), "Set"), "")
    console.print(report.as_table(report.by_kind(results), "Kind"))
    console.print(
        f"\nClips whose text is an answer: {len(trials)}. The first three columns are for right "
        "answers. In brackets: 95 % intervals from resampling speakers."
    )
