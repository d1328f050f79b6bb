"""Which voice engine an installation uses."""

from dialogauth.domain.profile import EngineName
from dialogauth.service.home import Home
from dialogauth.voice.engine import Engine, available_engine, load_engine


def engine_in_use(home: Home) -> EngineName:
    return "gmm" if home.settings.engine == "gmm" else available_engine(home.models)


def open_engine(home: Home, name: EngineName | None = None) -> Engine:
    return load_engine(name or engine_in_use(home), home.models, home.calibration_file)
