import pytest

from dialogauth.answers.bank import load_bank


@pytest.fixture(scope="session")
def bank():
    return load_bank()
