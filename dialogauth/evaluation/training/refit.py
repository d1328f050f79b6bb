"""Fitting the decision to a manifest's speakers: the calibration, then the rivals' weights."""

from functools import partial
from pathlib import Path

from dialogauth.answers.bank import Bank
from dialogauth.domain.settings import Level, Order
from dialogauth.evaluation.dialog.report import DialogReport, evaluate_dialog
from dialogauth.evaluation.dialog.sessions import login_sessions
from dialogauth.evaluation.training.calibration import (
    fit_calibration,
    held_out_calibrations,
)
from dialogauth.evaluation.training.weights import as_installed, fit_weights, held_out
from dialogauth.evaluation.trials import PreparedCorpus
from dialogauth.service.home import Home
from dialogauth.service.policy import save_weights
from dialogauth.voice.calibration import save_calibration


def measure_logins(
    corpus: PreparedCorpus, home: Home, level: Level, order: Order, *, cross_validate: bool
) -> DialogReport:
    """Simulate logins as they are decided now, or by refits that leave each speaker out."""
    sessions, policies = (
        held_out(corpus, home.bank, level) if cross_validate else as_installed(corpus, home, level)
    )
    return evaluate_dialog(sessions, home.bank, policies, order)


def before_and_after(corpus: PreparedCorpus, home: Home) -> dict[str, DialogReport]:
    measure = partial(measure_logins, corpus, home, home.settings.level, home.settings.order)
    return {"now": measure(cross_validate=False), "refitted": measure(cross_validate=True)}


def save_fit(
    corpus: PreparedCorpus, bank: Bank, calibration_file: Path, weights_file: Path
) -> None:
    """Weights hold only for the calibration that they were fitted to, so the two go together."""
    name, calibration = corpus.engine.name, fit_calibration(corpus)
    weights = fit_weights(login_sessions(corpus, held_out_calibrations(corpus).__getitem__), bank)
    save_weights(weights_file, name, weights)
    save_calibration(calibration_file, name, calibration)
