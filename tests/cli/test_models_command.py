"""`dialogauth models`, with the smallest real recogniser and a hub of our own."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dialogauth.answers.asr.conversion import CHECKPOINT_FILES
from dialogauth.domain.errors import Unavailable
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import chosen_recogniser, load_checker, require_recogniser
from tests.hub import local_hub, tiny_checkpoint
from tests.support import assert_one_line_error, dev_clips, run

TINY = "openai/whisper-tiny"


def models(home, url, *arguments):
    folders = ("--home", home.folder, "--models", home.models)
    return run("models", *arguments, *folders, env=os.environ | {"HF_ENDPOINT": url})


def home_in(folder):
    home = Home(folder / "home", folder / "models")
    home.change_settings(recogniser=TINY)
    return home


@pytest.fixture
def refusing():
    with local_hub({}) as (url, _):
        yield url


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    """A home that two processes filled at once, with their results and the hub's log."""
    home = home_in(tmp_path_factory.mktemp("fetched"))
    files = {name: tiny_checkpoint() / name for name in CHECKPOINT_FILES}
    with local_hub(files) as (url, requests), ThreadPoolExecutor() as pool:
        return home, list(pool.map(lambda _: models(home, url, "fetch"), range(2))), requests


def test_two_fetches_at_once_download_once(fetched):
    home, results, requests = fetched
    assert [result.returncode for result in results] == [0, 0]
    assert all("Only the gmm engine" in result.stderr for result in results)
    assert sum(path.endswith("model.safetensors") for path in requests) == 1
    left = {path.name for path in home.models.iterdir()}
    assert left == {".lock", chosen_recogniser(home).folder.name}


def test_loading_needs_neither_the_hubs_client_nor_the_converter(fetched):
    home = fetched[0]
    program = (
        "import sys; from dialogauth.service.models.recogniser import Home, load_checker;"
        "load_checker(Home(*sys.argv[1:]));"
        "assert not {'huggingface_hub', 'onnx', 'safetensors', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, home.folder, home.models], check=True)


def test_a_changed_byte_fails_closed_and_an_offline_copy_mends_it(fetched, tmp_path, refusing):
    home = home_in(tmp_path)
    shutil.copytree(fetched[0].models, home.models)
    with (chosen_recogniser(home).folder / "decoder.weights").open("r+b") as weights:
        weights.write(b"changed")
    with pytest.raises(Unavailable, match=r"damaged.*dialogauth models fetch"):
        load_checker(home, fetch=False)
    assert_one_line_error(models(home, refusing, "verify"), "damaged", status=4)
    assert models(home, refusing, "fetch", "--from", fetched[0].models).returncode == 0
    verified = models(home, refusing, "verify", "--json")
    assert verified.returncode == 0
    assert [model["state"] for model in json.loads(verified.stdout)] == ["ready", "missing"]


def test_a_login_never_fetches(tmp_path):
    home = home_in(tmp_path)
    for attempt in (require_recogniser, lambda home: load_checker(home, fetch=False)):
        with pytest.raises(Unavailable, match=r"missing.*dialogauth models fetch"):
            attempt(home)
    assert not home.models.exists()


def test_a_checkpoint_folder_can_be_chosen_and_then_hears(shared, tmp_path, refusing):
    home = home_in(tmp_path)
    assert models(home, refusing, "choose", "--recogniser", tiny_checkpoint()).returncode == 0
    clip = dev_clips(text="one five two one seven")[0]["path"]
    question = ("--question", "staff-id", "--enrolled", "15217", "--audio", clip)
    assert run("check-answer", *question, "--models", home.models).stdout == "match\n"


def test_a_recogniser_that_cannot_be_had_changes_nothing(tmp_path, refusing):
    home = home_in(tmp_path)
    (broken := tmp_path / "broken").mkdir()
    for name in CHECKPOINT_FILES:
        (broken / name).write_text("{}")
    for name, cause, status in (
        ("someone/whisper", "403", 4),
        ("no such thing", "neither a folder nor a hub name", 2),
        (tmp_path, "not a Whisper checkpoint", 2),
        (broken, "damaged", 2),
    ):
        result = models(home, refusing, "choose", "--recogniser", name)
        assert_one_line_error(result, cause, status=status)
    assert Home(home.folder).settings.recogniser == TINY
    assert [path.name for path in home.models.iterdir()] == [".lock"]


def test_the_default_recogniser_is_refused_without_its_published_hashes(tmp_path):
    home = Home(tmp_path / "home", tmp_path / "models")
    with local_hub({name: tiny_checkpoint() / name for name in CHECKPOINT_FILES}) as (url, _):
        assert_one_line_error(models(home, url, "fetch"), "published hash", status=4)
    assert [path.name for path in home.models.iterdir()] == [".lock"]


def test_a_download_asks_for_its_files_and_reports_nothing(fetched):
    requests = fetched[2]
    assert all("/resolve/" in path for path in requests), requests
