import shutil

import pytest

from tests.sample_person import enrol_sample
from tests.terminal import enrol_owner


@pytest.fixture(scope="session")
def _real(shared, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled") / "home"
    return folder, enrol_owner(folder, models)


@pytest.fixture(scope="session")
def _sample(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled") / "home"
    return folder, enrol_sample(folder, models)


@pytest.fixture
def real_owner(_real, home_folder):
    """Enrols mei in this test's home, with a real voice from the corpus."""
    shutil.copytree(_real[0], home_folder)


@pytest.fixture
def codes(_sample, home_folder):
    """Enrols mei in this test's home with a sample voice, and gives the recovery codes."""
    shutil.copytree(_sample[0], home_folder)
    return _sample[1]
