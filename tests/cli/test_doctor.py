import json

from dialogauth.service.home import Home
from tests.support import assert_one_line_error, run
from tests.terminal import start
from tests.virtual_microphone import Speaker


def test_it_measures_speech_notices_a_narrow_band_and_changes_nothing(
    microphone, shared, home_folder, tmp_path
):
    with start("doctor", "--models", tmp_path / "models") as terminal:
        terminal.wait_for("Say a few words")
        terminal.speak(microphone, Speaker("fsja").digits("12"))
        assert terminal.finish() == 1
    for line in ("✓ Level", "telephone quality", "✗ Recogniser", "Nobody is enrolled"):
        assert line in terminal.screen
    assert not home_folder.exists()


def test_each_fault_comes_with_its_cure(microphone, home_folder, tmp_path):
    home = Home()
    home.change_settings(microphone="USB Headset")
    home.store.save_draft("mei", b"")
    (home_folder / "store.key").chmod(0o644)
    result = run("doctor", "--json", "--models", tmp_path)
    cures = {entry["check"]: entry["message"] for entry in json.loads(result.stdout)}
    assert result.returncode == 1
    assert "doctor --choose" in cures["microphone"]
    assert "models fetch" in cures["recogniser"]
    assert "chmod" in cures["store"]
    assert "chmod" in cures["permissions"]


def test_broken_settings_are_a_finding(home_folder):
    home_folder.mkdir()
    (home_folder / "settings.toml").write_text("levle = 'strict'")
    result = run("doctor")
    assert result.returncode == 1
    assert "Settings: Failed" in result.stdout
    assert "levle" in result.stdout


def test_the_microphone_is_chosen_from_a_list_and_then_tried(microphone):
    with start("doctor", "--choose") as terminal:
        terminal.press(terminal.wait_for(r"(\d)  pulse")[1])
        terminal.wait_for("Microphone: pulse.*Listening")
    assert Home().settings.microphone == "pulse"


def test_an_unknown_microphone_is_refused_with_those_that_there_are(microphone):
    assert_one_line_error(run("doctor", "--microphone", "banjo"), "banjo", "pulse")
    assert Home().settings.microphone is None
