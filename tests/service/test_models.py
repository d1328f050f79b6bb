"""Fetching the speaker model, from a hub of our own."""

import socket

import pytest
from huggingface_hub import constants

from dialogauth.service.home import Home
from dialogauth.service.models import speaker as service
from dialogauth.service.models.folder import sha256
from dialogauth.service.models.inventory import list_models
from tests.hub import local_hub


@pytest.fixture
def home(tmp_path):
    return Home(models=tmp_path / "models")


@pytest.fixture
def published(shared, monkeypatch):
    """The test copy, under the published file's name and hash."""
    copy = shared / "models" / "campplus.onnx"
    monkeypatch.setitem(service._PIN.hashes, service._PUBLISHED_FILE, sha256(copy))
    return {service._PUBLISHED_FILE: copy}


@pytest.fixture
def enrol_with(home, monkeypatch):
    def choose_engine(url):
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        notes = []
        return service.engine_for_enrolment(home, notes.append), notes

    return choose_engine


def assert_falls_back(result, home, cause):
    engine, (note,) = result
    assert engine == "gmm"
    assert cause in note
    assert "\n" not in note
    assert [path.name for path in home.models.iterdir()] == [".lock"]


def test_first_enrolment_fetches_the_pinned_revision_once(home, published, enrol_with):
    with local_hub(published) as (url, requests):
        assert enrol_with(url) == enrol_with(url) == ("gmm+neural", [])
    (request,) = requests
    assert service._PIN.revision in request
    assert list_models(home, verify=True)[1].state == "ready"


def test_a_refusal_is_not_retried(home, enrol_with):
    with local_hub({}) as (url, requests):
        assert_falls_back(enrol_with(url), home, "403")
    assert len(requests) == 1


def test_an_unreachable_hub_gives_one_line(home, enrol_with):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = enrol_with(f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert_falls_back(result, home, "cannot be fetched")


def test_a_broken_download_leaves_no_file(home, published, enrol_with):
    with local_hub(published, break_off=True) as (url, _):
        assert_falls_back(enrol_with(url), home, "cannot be fetched")


def test_a_file_with_another_hash_is_refused(home, shared, enrol_with):
    with local_hub({service._PUBLISHED_FILE: shared / "models" / "campplus.onnx"}) as (url, _):
        assert_falls_back(enrol_with(url), home, "hash")


def test_the_gmm_setting_fetches_nothing(home, published, enrol_with):
    home.change_settings(engine="gmm")
    with local_hub(published) as (url, requests):
        assert enrol_with(url) == ("gmm", [])
    assert not requests
