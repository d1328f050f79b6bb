"""Scripts through the real command line."""

import json
import shutil

import numpy as np
import pytest
import tomlkit

from dialogauth import Utterance
from dialogauth.audio.files import to_flac
from tests.people import challenges, enrolment_script, login_script, spoken_by, write_script
from tests.sample_person import enrol_sample
from tests.support import SAMPLES, assert_one_line_error, run


@pytest.fixture(scope="module")
def enrolled_home(shared, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled")
    where = ["--home", folder / "home", "--models", models]
    result = run("enroll", "fsja", "--script", enrolment_script(folder, "fsja"), *where)
    assert result.returncode == 0, result.stderr
    return folder / "home"


@pytest.fixture
def home(enrolled_home, home_folder):
    return shutil.copytree(enrolled_home, home_folder)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_replay_reports_each_turn_as_json(home, tmp_path):
    result = run("replay", login_script(tmp_path, "fsja", "fsja"), "--json", "--seed", 1)
    report = json.loads(result.stdout)
    assert (result.returncode, report["outcome"]) == (0, "accept")
    first, second, last = *report["turns"][:2], report["turns"][-1]
    assert first["question"] in ("staff-id", "old-phone")
    assert (first["content"], second["question"]) == ("match", "challenge")
    assert first["heard"] and first["latency"] > 0
    assert last["voice"] > 0 and last["fused"] > first["fused"]


@pytest.mark.parametrize(("expect", "status"), [("accept", 1), ("reject", 0)])
def test_replay_exits_by_what_the_script_expects(home, tmp_path, expect, status):
    result = run("replay", login_script(tmp_path, "fsja", "fsge", expect=expect))
    assert result.returncode == status
    assert "REJECT" in result.stdout
    assert "\x1b" not in result.stdout
    for row in ("why", "heard", "insider", "fused"):
        assert row in result.stdout


FAULTS = {
    "missing.wav": "No such file",
    "empty.wav": "empty",
    "notes.wav": "not an audio file",
    "silence.flac": "no speech",
    "unknown question": "favourite-color",
    "malformed": "not valid TOML",
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "command", [["replay"], ["enrol", "fsja", "--replace", "--script"]], ids=str
)
def test_bad_input_gets_one_line_and_leaves_the_store_alone(home, tmp_path, command, fault):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.wav").write_text("Not a recording.")
    (tmp_path / "silence.flac").write_bytes(to_flac(Utterance(np.zeros(48_000, np.float32))))
    question = "favourite-color" if fault == "unknown question" else "staff-id"
    script = write_script(
        tmp_path,
        user="fsja",
        answer=[{"question": question, "value": "58261", "audio": [fault]}],
        challenge=challenges(spoken_by("fsja", "enrol")),
    )
    if fault == "malformed":
        script.write_text("[[answer]\n")
    before = contents(home)
    assert_one_line_error(run(*command, script), FAULTS[fault])
    assert contents(home) == before


@pytest.mark.parametrize(
    ("question", "value", "clips", "cause"),
    [
        ("staff-id", "58261", 3, "needs 20 s"),
        ("favourite-colour", "blue", 10, "too easy to guess"),
        ("birthday", "03/04", 10, "could mean"),
    ],
)
def test_a_profile_that_could_not_work_is_refused(
    shared, home_folder, tmp_path, question, value, clips, cause
):
    digits = challenges(spoken_by("fsja", "enrol")[:clips])
    script = write_script(
        tmp_path, answer=[{"question": question, "value": value}], challenge=digits
    )
    assert_one_line_error(run("enrol", "someone", "--script", script), cause)
    assert not home_folder.exists()


def test_a_profile_is_replaced_or_added_to_only_on_request(home, tmp_path):
    from dialogauth import Home

    before = Home().store.profile("fsja")
    more = write_script(tmp_path, challenge=challenges(spoken_by("fsja")[10:]))
    assert_one_line_error(run("enrol", "fsja", "--script", more), "--replace")
    assert run("enrol", "fsja", "--script", more, "--add").returncode == 0
    after = Home().store.profile("fsja")
    assert after.secrets == before.secrets
    assert after.speech_seconds > before.speech_seconds + 20
    assert after.voiceprint != before.voiceprint


@pytest.mark.parametrize("script", ["owner", "insider", "wrong-answers"])
def test_a_sample_replay_exits_zero_only_as_its_script_expects(
    home_folder, models, tmp_path, script
):
    enrol_sample(home_folder, models, "sam")
    original = SAMPLES.parent / f"{script}.toml"
    swapped = tomlkit.parse(original.read_text().replace('"synthetic/', f'"{SAMPLES}/'))
    swapped["expect"] = "reject" if script == "owner" else "accept"
    (tmp_path / "swapped.toml").write_text(swapped.as_string())
    assert run("replay", original, "--seed", 0).returncode == 0
    assert run("replay", tmp_path / "swapped.toml", "--seed", 0).returncode == 1
