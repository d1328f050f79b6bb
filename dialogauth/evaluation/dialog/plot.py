"""Owners' errors against the length of the dialog."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dialogauth.domain.decision import Rival
from dialogauth.evaluation.dialog.report import DialogReport, Figures
from dialogauth.evaluation.dialog.simulated_speakers import OWNER
from dialogauth.evaluation.manifest import ALL


def save_dialog_plot(path: Path, report: DialogReport, title: str) -> None:
    figure = Figure(figsize=(10, 4.2), dpi=110, layout="constrained")
    figure.suptitle(title)
    errors, lengths = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    rates, lows, highs = ([100 * rate[i] for rate in report.fixed.values()] for i in range(3))
    errors.plot(list(report.fixed), rates, "o-", label="fixed length, voice alone")
    errors.fill_between(list(report.fixed), lows, highs, alpha=0.15)
    _point(errors, report.voice_alone, "s", "adaptive, nothing misheard")
    _point(errors, report.sets[ALL][OWNER], "D", "adaptive, with recognition errors")
    insiders = report.sets[ALL][Rival.INSIDER].errors.value
    errors.set(xlabel="Answers", ylabel="Owners rejected, %", ylim=(0, None))
    errors.set_title(f"With {insiders:.2%} of insiders accepted")
    errors.grid(alpha=0.3)
    errors.legend(fontsize="small")
    shares = [100 * share for share in report.owner_lengths[1:]]
    lengths.bar(range(1, len(shares) + 1), shares)
    lengths.set(xlabel="Answers", ylabel="Owners' logins, %", title="Length of adaptive logins")
    figure.savefig(path)


def _point(axes: Axes, owners: Figures, marker: str, label: str) -> None:
    rate, low, high = (100 * share for share in owners.errors)
    spread = [[rate - low], [high - rate]]
    axes.errorbar(owners.answers.value, rate, spread, fmt=marker, capsize=3, label=label)
