import shutil

import pytest

from tests.terminal import enrol_owner


@pytest.fixture(scope="session")
def _enrolled(shared, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled") / "home"
    return folder, enrol_owner(folder, models)


@pytest.fixture
def codes(_enrolled, home_folder):
    """Enrols mei in this test's home, and gives the recovery codes."""
    shutil.copytree(_enrolled[0], home_folder)
    return _enrolled[1]
