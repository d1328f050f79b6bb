"""Fitting the decision to a manifest's speakers: the calibration, then the rivals' weights."""

from collections.abc import Sequence
from pathlib import Path

from dialogauth.answers.bank import Bank
from dialogauth.domain.settings import Level, Order
from dialogauth.evaluation.dialog.report import DialogReport, evaluate_dialog
from dialogauth.evaluation.dialog.sessions import login_sessions
from dialogauth.evaluation.training.calibration import CalibrationTrials
from dialogauth.evaluation.training.weights import Decision, as_installed, fit_weights, held_out
from dialogauth.evaluation.trials import PreparedCorpus
from dialogauth.service.home import Home
from dialogauth.service.policy import save_weights
from dialogauth.voice.adopted import save_adjustment
from dialogauth.voice.engine import Engine


def decide(
    corpus: PreparedCorpus,
    engines: Sequence[Engine],
    home: Home,
    level: Level,
    *,
    cross_validate: bool,
) -> list[Decision]:
    """Judge as logins are judged now, or by refits that leave each speaker out."""
    if cross_validate:
        trials = CalibrationTrials.to_validate(corpus, engines)
        return [held_out(each, home.bank, level) for each in trials]
    return [as_installed(engine, home, level) for engine in engines]


def measure_logins(
    corpus: PreparedCorpus, decision: Decision, bank: Bank, order: Order
) -> DialogReport:
    sessions = login_sessions(corpus, decision.calibration_of)
    policies = {session.speaker: decision.policy_of(session.speaker) for session in sessions}
    return evaluate_dialog(sessions, bank, policies, order)


def before_and_after(trials: CalibrationTrials, home: Home) -> dict[str, DialogReport]:
    corpus, settings = trials.corpus, home.settings
    decisions = {
        "now": as_installed(corpus.engine, home, settings.level),
        "refitted": held_out(trials, home.bank, settings.level),
    }
    return {
        name: measure_logins(corpus, decision, home.bank, settings.order)
        for name, decision in decisions.items()
    }


def fit_and_save_weights(trials: CalibrationTrials, bank: Bank, path: Path) -> None:
    weights = fit_weights(login_sessions(trials.corpus, trials.held_out.__getitem__), bank)
    save_weights(path, trials.corpus.engine.name, weights)


def adopt(trials: CalibrationTrials, home: Home) -> None:
    """Weights hold only for the calibration that they were fitted to, so the two go together."""
    engine = trials.corpus.engine
    fit_and_save_weights(trials, home.bank, home.weights_file)
    save_adjustment(home.calibration_file, engine.name, engine.fingerprint, trials.fit().adjustment)
