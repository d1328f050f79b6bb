"""The results of `evaluate voice`: figures, a table and the trials file."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rich import box
from rich.table import Table

from dialogauth.evaluation.formatting import as_cell, percent
from dialogauth.evaluation.manifest import ALL
from dialogauth.evaluation.metrics import Estimate, detection
from dialogauth.evaluation.trials import Trials, pooled_runs, speaker_eer

_HEADINGS = {"eer": "EER %", "speaker_eer": "Speaker EER %", "min_dcf": "minDCF", "cllr": "Cllr"}


@dataclass(frozen=True, eq=False)
class Result:
    """What one set gives for one number of answers."""

    trials: Trials
    figures: dict[str, Estimate]

    @classmethod
    def of(cls, trials: Trials) -> Self:
        pooled = detection(trials.score, trials.speaker, trials.claimed)
        figures = percent(pooled.eer), percent(speaker_eer(trials)), pooled.min_dcf, pooled.cllr
        return cls(trials, dict(zip(_HEADINGS, figures, strict=True)))


Results = Mapping[str, Mapping[int, Result]]


def measure(by_answers: Mapping[int, Trials]) -> Results:
    """Give results by set and number of answers, with `all` last."""
    pooled = pooled_runs(run for trials in by_answers.values() for run in trials.runs)
    results: dict[str, dict[int, Result]] = {}
    for answers, trials in by_answers.items():
        for name, part in trials.by_set(pooled).items():
            results.setdefault(name, {})[answers] = Result.of(part)
    return dict(sorted(results.items(), key=lambda item: item[0] == ALL))


def _pooled(results: Results) -> list[str]:
    """The sets that `all` pools."""
    return sorted(pooled_runs(run for own in results[ALL].values() for run in own.trials.runs))


def as_json(results: Results) -> dict[str, Any]:
    report: dict[str, Any] = {"pooled": _pooled(results)}
    for name, by_answers in results.items():
        for answers, result in by_answers.items():
            values: dict[str, object] = {}
            for key, (value, *interval) in result.figures.items():
                values |= {key: value, f"{key}_interval": interval}
            values["owner_trials"] = len(result.trials.owners)
            values["impostor_trials"] = len(result.trials.impostors)
            for key, entry in values.items():
                report.setdefault(key, {}).setdefault(name, {})[str(answers)] = entry
    return report


def as_table(results: Results, system: str) -> Table:
    table = Table(
        title=f"Voice: {system}",
        caption=as_cell(
            f"`all` pools: {', '.join(_pooled(results))}. Trials: owners + impostors. "
            "In brackets: 95 % intervals from resampling speakers."
        ),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    table.add_column("Set", overflow="fold")
    for heading in ("Answers", "Trials", *_HEADINGS.values()):
        table.add_column(heading, justify="right", overflow="fold")
    table.collapse_padding = True
    for name, by_answers in results.items():
        for answers, result in by_answers.items():
            table.add_row(
                as_cell(name),
                str(answers),
                f"{len(result.trials.owners)}\n+{len(result.trials.impostors)}",
                *(f"{v:.2f}\n[dim]({lo:.2f}-{hi:.2f})" for v, lo, hi in result.figures.values()),
            )
        table.add_section()
    return table


def write_trials(path: Path, by_answers: Mapping[int, Trials]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(("enrolled", "path", "answers", "target", "score"))
        for answers, trials in by_answers.items():
            names = [_no_formula(name) for name in trials.names]
            paths = [_no_formula(run.clips[0].name) for run in trials.runs]
            columns = trials.claimed, trials.run, trials.target, trials.score
            writer.writerows(
                (names[claimed], paths[run], answers, int(target), float(score))
                for claimed, run, target, score in zip(*columns, strict=True)
            )


def _no_formula(cell: str) -> str:
    """Stop a spreadsheet from running a name as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
