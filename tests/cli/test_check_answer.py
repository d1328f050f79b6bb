import json
import wave

import pytest

from tests.support import assert_one_line_error, run

PURPLE = ("check-answer", "--question", "favourite-colour", "--enrolled", "purple")


@pytest.mark.parametrize(
    ("heard", "result"), [("Purple.", "match"), ("Not purple.", "mismatch"), ("", "unclear")]
)
def test_every_result_exits_zero(heard, result):
    checked = run(*PURPLE, "--heard", heard, "--json")
    assert (checked.returncode, json.loads(checked.stdout)["result"]) == (0, result)


def test_silence_is_unclear_and_says_why(tmp_path):
    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(32000))
    checked = run(*PURPLE, "--audio", tmp_path / "silence.wav")
    assert checked.stdout == "unclear (no-speech)\n"
    assert_one_line_error(checked, "silence.wav has no speech", status=0)


def test_bad_input_gets_one_line(tmp_path):
    assert_one_line_error(run(*PURPLE), "--heard", "--audio")
    assert_one_line_error(run(*PURPLE, "--audio", tmp_path / "gone.wav"), "gone.wav")
    ambiguous = run("check-answer", "--question", "birthday", "--enrolled", "03/04", "--heard", "")
    assert_one_line_error(ambiguous, "3 April", "4 March")


def test_questions_lists_the_banks_in_the_settings_and_checks_another(home_folder):
    home_folder.mkdir()
    (home_folder / "settings.toml").write_text('banks = ["own.toml"]')
    (home_folder / "own.toml").write_text('retire = ["pet-name"]')
    listed = [question["id"] for question in json.loads(run("questions", "--json").stdout)]
    assert "birthday" in listed and "pet-name" not in listed
    (home_folder / "draft.toml").write_text('retire = ["pets"]')
    assert_one_line_error(run("questions", home_folder / "draft.toml"), "draft.toml", "'pets'")
