"""The numbers of the decision rule: fixed ones, and those that `train` fits."""

from collections.abc import Mapping
from math import log
from pathlib import Path

import msgspec

from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.decision import LIMITS, CheckRates, Policy, Rival
from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import LLR
from dialogauth.domain.files import write_privately
from dialogauth.domain.profile import EngineName
from dialogauth.domain.settings import Level
from dialogauth.service.home import Home

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.json")
SHIPPED_CHECK_RATES = Path(__file__).with_name("check_rates.json")
_REJECT_AT: LLR = -5.0
"""Odds of 150 to 1 against. Rejecting later lets in almost no more owners."""
LEAST_WEIGHTS: Mapping[Rival, float] = {
    # A weight of 1 bounds a guesser's rate for any profile (Ville's inequality), where a fit would
    # hold only for answers as common as the bank supposes.
    Rival.STRANGER: 1.0,
    # Set by hand. However few impostors score well, the voice must still favour the owner: at
    # `standard`, by an LLR of 2 over all answers and of 0.5 on the challenges.
    Rival.INSIDER: 0.0369,
    Rival.SOUND_ALIKE: 1.0,
    Rival.REPLAYER: 0.0082,
}


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What `train` fits for one engine."""

    voice_cap: LLR
    levels: dict[Level, dict[Rival, float]]
    """Only for the rivals whose simulated logins needed more than `LEAST_WEIGHTS`."""


def load_policy(home: Home, engine: EngineName, level: Level | None = None) -> Policy:
    weights = (_read(SHIPPED_WEIGHTS) | _read(home.weights_file))[engine]
    level = level or home.settings.level
    return make_policy(level, weights.levels[level], weights.voice_cap)


def repertoire_of(home: Home) -> Repertoire:
    return Repertoire(home.bank.challenge_words if home.settings.challenge == "words" else None)


def make_policy(level: Level, fitted: Mapping[Rival, float], voice_cap: LLR) -> Policy:
    weights = {rival: max(least, fitted.get(rival, 0)) for rival, least in LEAST_WEIGHTS.items()}
    accept_at = -log(LIMITS[level][Rival.INSIDER])
    return Policy(weights, accept_at, _REJECT_AT, voice_cap, shipped_check_rates())


def shipped_check_rates() -> dict[str, CheckRates]:
    return msgspec.json.decode(SHIPPED_CHECK_RATES.read_bytes(), type=dict[str, CheckRates])


def save_weights(path: Path, engine: EngineName, weights: Weights) -> None:
    encoded = msgspec.json.encode(_read(path) | {engine: weights})
    write_privately(path, msgspec.json.format(encoded) + b"\n")


def _read(path: Path) -> dict[EngineName, Weights]:
    if not path.exists():
        return {}
    way_out = "Delete it, or refit it with `dialogauth train`."
    try:
        engines = msgspec.json.decode(path.read_bytes(), type=dict[EngineName, Weights])
    except msgspec.DecodeError as error:
        raise Unavailable(f"{path} is damaged: {error}. {way_out}") from None
    if any(weights.levels.keys() != set(Level) for weights in engines.values()):
        raise Unavailable(f"{path} lacks the weights of some level. {way_out}")
    return engines
