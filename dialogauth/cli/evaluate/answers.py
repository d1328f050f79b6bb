"""`dialogauth evaluate answers`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, pass_home, print_json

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
    from dialogauth.evaluation.answers.cases import is_manifest

    measure = _recordings if is_manifest(file) else _cases
    measure(home, file, as_json)


def _cases(home: "Home", file: Path, as_json: bool) -> None:
    from dialogauth.evaluation.answers.cases import judge_cases, tally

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

    from dialogauth.evaluation.answers import report
    from dialogauth.evaluation.answers.trials import read_trials
    from dialogauth.service.models.recogniser import load_checker

    trials = read_trials(file, home.bank)
    # Each core takes a clip of its own.
    results = report.run_trials(trials, load_checker(home, threads=1))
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
