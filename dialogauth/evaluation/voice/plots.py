"""DET curves and score histograms, one panel to each set."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from scipy.special import ndtri

from dialogauth.evaluation.metrics import error_rates
from dialogauth.evaluation.voice.report import Result, Results

_TICKS = np.array([0.1, 0.5, 2, 5, 10, 20, 40])
_LIMITS = ndtri(np.array([0.0005, 0.5]))
_COLUMNS = 3
_MOST_PANELS = 12


def save_plots(folder: Path, results: Results, system: str) -> None:
    chinese = sorted(name for name in get_font_names() if "CJK" in name)[:1]
    with matplotlib.rc_context({"font.family": ["sans-serif", *chinese], "text.parse_math": False}):
        _panels(results, f"{system}: detection error trade-off", _det).savefig(folder / "det.png")
        _panels(results, f"{system}: scores of one answer", _scores).savefig(folder / "scores.png")


def _panels(
    results: Results, title: str, draw: Callable[[Axes, Mapping[int, Result]], None]
) -> Figure:
    names = list(results)[-_MOST_PANELS:]
    columns, rows = min(len(names), _COLUMNS), math.ceil(len(names) / _COLUMNS)
    figure = Figure(figsize=(1 + 4 * columns, 0.4 + 4 * rows), dpi=110, layout="constrained")
    figure.suptitle(title)
    for index, name in enumerate(names, start=1):
        axes = figure.add_subplot(rows, columns, index, title=name)
        draw(axes, results[name])
        axes.legend(loc="upper right", fontsize="small")
    return figure


def _det(axes: Axes, by_answers: Mapping[int, Result]) -> None:
    for answers, result in by_answers.items():
        rates = error_rates(result.trials.owners, result.trials.impostors)
        # Rates of 0 and 1 lie at infinity, so draw them just outside the frame.
        misses, false_accepts = ndtri(np.clip(rates, 1e-6, 1 - 1e-6))
        count = "1 answer" if answers == 1 else f"{answers} answers"
        axes.plot(false_accepts, misses, label=f"{count}: EER {result.figures['eer'].value:.2f} %")
    axes.plot(_LIMITS, _LIMITS, color="grey", linestyle=":")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_TICKS / 100), [f"{tick:g}" for tick in _TICKS])
    axes.set(xlim=_LIMITS, ylim=_LIMITS, xlabel="Impostors accepted, %")
    axes.set_ylabel("Owners rejected, %")
    axes.grid(alpha=0.3)


def _scores(axes: Axes, by_answers: Mapping[int, Result]) -> None:
    trials = by_answers[min(by_answers)].trials
    edges = np.histogram_bin_edges(trials.score, bins=50).tolist()
    for who, scores in (("impostor", trials.impostors), ("owner", trials.owners)):
        axes.hist(scores, edges, density=True, alpha=0.6, label=f"{len(scores):,} {who} trials")
    axes.set(xlabel="Score", ylabel="Density")
    axes.margins(y=0.25)
