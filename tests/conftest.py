import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from tests.support import SHARED

pytest_plugins = ["tests.stores", "tests.virtual_microphone"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Converted recognisers are kept between runs, apart from the user's own models.
MODEL_CACHE = Path(
    os.environ.get("DIALOGAUTH_TEST_MODELS") or platformdirs.user_cache_path("dialogauth-tests")
)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"needs the speech corpus in {SHARED}")
    return SHARED


def pytest_sessionstart():
    if os.environ.get("CI") and not SHARED.is_dir():
        pytest.exit(f"CI needs the speech corpus in {SHARED}", pytest.ExitCode.TESTS_FAILED)


@pytest.fixture(scope="session")
def models():
    """A model folder without the neural speaker model."""
    (MODEL_CACHE / "gmm").mkdir(parents=True, exist_ok=True)
    return MODEL_CACHE / "gmm"


@pytest.fixture(scope="session")
def neural_models(models, shared, tmp_path_factory):
    """A model folder with the same recogniser, and the neural speaker model."""
    from dialogauth.service.home import Home
    from dialogauth.service.models.recogniser import chosen_recogniser

    folder = tmp_path_factory.mktemp("neural")
    recogniser = chosen_recogniser(Home(folder / "home", models))
    recogniser.install()
    (folder / recogniser.folder.name).symlink_to(recogniser.folder)
    (folder / "campplus.onnx").symlink_to(shared / "models" / "campplus.onnx")
    return folder


@pytest.fixture(autouse=True)
def home_folder(tmp_path, monkeypatch, models):
    """Keep every test, and every program that it starts, out of the real home."""
    folder = tmp_path / "home"
    monkeypatch.setenv("DIALOGAUTH_HOME", str(folder))
    monkeypatch.setenv("DIALOGAUTH_MODELS", str(models))
    return folder
