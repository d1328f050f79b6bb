"""Fitting the decision to a manifest's speakers: the calibration, then the rivals' weights."""

from pathlib import Path

from dialogauth.answers.bank import Bank
from dialogauth.evaluation.calibrating import (
    EngineBench,
    engine_of,
    fit_calibration,
    held_out_calibrations,
)
from dialogauth.evaluation.dialog_report import DialogReport, evaluate_dialog
from dialogauth.evaluation.visits import visits
from dialogauth.evaluation.weighting import as_installed, fit_weights, held_out
from dialogauth.service.home import Home
from dialogauth.service.policies import save_weights
from dialogauth.voice.calibration import save_calibration


def before_and_after(bench: EngineBench, home: Home) -> dict[str, DialogReport]:
    """Play logins as they are decided now, and by refits that left each speaker out."""
    level, order = home.settings.level, home.settings.order
    logins, policies = as_installed(bench, home, level)
    before = evaluate_dialog(logins, home.bank, policies, order)
    logins, policies = held_out(bench, home.bank, level)
    return {"now": before, "refitted": evaluate_dialog(logins, home.bank, policies, order)}


def save_fit(bench: EngineBench, bank: Bank, calibration_file: Path, weights_file: Path) -> None:
    """Weights hold only for the calibration that they were fitted to, so the two go together."""
    name, calibration = engine_of(bench).name, fit_calibration(bench)
    weights = fit_weights(visits(bench, held_out_calibrations(bench).__getitem__), bank)
    save_weights(weights_file, name, weights)
    save_calibration(calibration_file, name, calibration)
