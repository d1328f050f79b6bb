"""The fitted numbers of the decision rule: those that ship, or an administrator's refit."""

from math import log
from pathlib import Path

import msgspec

from dialogauth.domain.decision import LIMITS, CheckRates, Policy, Rival
from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import LogRatio
from dialogauth.domain.files import write_privately
from dialogauth.domain.profile import EngineName
from dialogauth.domain.settings import Level
from dialogauth.service.home import Home

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.json")
_CHECK_RATES = Path(__file__).with_name("check_rates.json")
_REJECT_AT: LogRatio = -5.0


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What `train` fits for one engine."""

    voice_cap: LogRatio
    levels: dict[Level, dict[Rival, float]]


def load_policy(home: Home, engine: EngineName, level: Level | None = None) -> Policy:
    weights = (_read(SHIPPED_WEIGHTS) | _read(home.weights_file))[engine]
    level = level or home.settings.level
    return make_policy(level, weights.levels[level], weights.voice_cap)


def make_policy(level: Level, weights: dict[Rival, float], voice_cap: LogRatio) -> Policy:
    checks = msgspec.json.decode(_CHECK_RATES.read_bytes(), type=dict[str, CheckRates])
    return Policy(weights, -log(LIMITS[level][Rival.INSIDER]), _REJECT_AT, voice_cap, checks)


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
    for weights in engines.values():
        levels = weights.levels
        if not all(levels.get(level, {}).get(rival, 0) > 0 for level in Level for rival in Rival):
            raise Unavailable(f"{path} lacks a positive weight for some rival. {way_out}")
    return engines
