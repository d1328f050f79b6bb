"""Running answer trials through the recogniser, and their rates by set and by kind of answer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rich import box
from rich.table import Table

from dialogauth.answers.matching.checker import AnswerChecker, Judgement
from dialogauth.domain.evidence import Content, Doubt, unclear
from dialogauth.evaluation.answers.cases import tally
from dialogauth.evaluation.answers.trials import AnswerTrial, Truth
from dialogauth.evaluation.formatting import as_cell, percent
from dialogauth.evaluation.manifest import Clip
from dialogauth.evaluation.metrics import Estimate, mean_estimate
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.trials import SpeechReader, read_speech

_MEASURES = {
    "matched": (Truth.RIGHT, Content.MATCH),
    "mismatched": (Truth.RIGHT, Content.MISMATCH),
    "unclear": (Truth.RIGHT, Content.UNCLEAR),
    "unrelated_matched": (Truth.UNRELATED, Content.MATCH),
    "near_miss_matched": (Truth.NEAR, Content.MATCH),
}


class Result(NamedTuple):
    trial: AnswerTrial
    content: Content
    heard: str


class Rate(NamedTuple):
    count: int  # type: ignore[assignment]
    trials: int
    percent: Estimate


Rates = dict[str, dict[str, Rate]]
"""By group, then by measure."""


def run_trials(
    trials: Mapping[Clip, Sequence[AnswerTrial]],
    checker: AnswerChecker,
    read: SpeechReader = read_speech,
) -> list[Result]:
    """A clip with no usable speech counts as unclear, as it does in a login."""

    def judge(clip: Clip) -> list[Result]:
        speech = read(clip)
        check = checker.attend(speech) if speech else lambda _: Judgement(unclear(Doubt.NO_SPEECH))
        heard = [(trial, check(trial.enrolled)) for trial in trials[clip]]
        return [Result(trial, one.verdict.content, one.text) for trial, one in heard]

    return [result for results in on_all_cores(judge, trials, "Listening") for result in results]


def by_set(results: Sequence[Result]) -> Rates:
    return _rates(results, lambda trial: trial.spoken.clip.set)


def by_kind(results: Sequence[Result]) -> Rates:
    return _rates(results, lambda trial: trial.spoken.kind)


def _rates(results: Sequence[Result], group_of: Callable[[AnswerTrial], str]) -> Rates:
    groups = defaultdict(list)
    for result in results:
        groups[group_of(result.trial)].append(result)
    rates: Rates = defaultdict(dict)
    for name, group in sorted(groups.items()):
        for measure, (truth, content) in _MEASURES.items():
            if tried := [result for result in group if result.trial.truth is truth]:
                hits = [result.content is content for result in tried]
                speakers = [result.trial.spoken.clip.speaker for result in tried]
                rates[name][measure] = Rate(
                    sum(hits), len(hits), percent(mean_estimate(hits, speakers))
                )
    return rates


def as_json(results: Sequence[Result]) -> dict[str, Any]:
    def plain(rates: Rates) -> dict[str, Any]:
        return {
            name: {
                measure: {"count": count, "trials": trials, "percent": value, "interval": interval}
                for measure, (count, trials, (value, *interval)) in measures.items()
            }
            for name, measures in rates.items()
        }

    outcomes = [
        (Content.MATCH if result.trial.truth is Truth.RIGHT else Content.MISMATCH, result.content)
        for result in results
    ]
    return {**tally(outcomes), "sets": plain(by_set(results)), "kinds": plain(by_kind(results))}


def as_table(rates: Rates, group: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column(group, overflow="fold")
    for measure in _MEASURES:
        heading = measure.replace("_", " ").capitalize()
        table.add_column(f"{heading} %", justify="right", overflow="fold")
    for name, measures in rates.items():
        table.add_row(as_cell(name), *(_cell(measures.get(measure)) for measure in _MEASURES))
    return table


def _cell(rate: Rate | None) -> str:
    if rate is None:
        return "-"
    value, low, high = rate.percent
    return f"{value:.2f}\n[dim]({low:.1f}-{high:.1f})\n{rate.count}/{rate.trials}"
