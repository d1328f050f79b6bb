import json

import pytest

from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.metrics import eer
from dialogauth.evaluation.trials import PreparedCorpus
from dialogauth.voice import trained
from dialogauth.voice.engine import load_engine
from tests.support import DEV, assert_one_line_error, run


def manifest_of(part, speakers, path):
    """The first few speakers of the set in which everybody shares a microphone."""
    clips = [clip for clip in read_manifest(part / "manifest.tsv") if clip.set == "numbers"]
    chosen = sorted({clip.speaker for clip in clips})[:speakers]
    rows = [f"{c.path}\t{c.speaker}\t{c.role}\n" for c in clips if c.speaker in chosen]
    path.write_text("".join(["path\tspeaker\trole\n", *rows]))
    return path


@pytest.fixture
def office(shared, tmp_path):
    return manifest_of(DEV, 10, tmp_path / "office.tsv")


def test_a_refit_shows_both_error_rates_and_changes_nothing_until_adopted(
    office, home_folder, models
):
    shown = run("train", office)
    assert shown.returncode == 0, shown.stderr
    assert all(words in shown.stdout for words in ("Refitted", "owner rejected", "insider"))
    assert not list(home_folder.glob("*.json"))

    report = json.loads(run("train", office, "--adopt", "--json").stdout)
    assert report["refitted"]["owner_rejected"] < 50
    assert report["now"]["insider_accepted"] < 2
    shipped, adopted = (
        load_engine("gmm", models, file).calibration
        for file in (None, home_folder / "calibration.json")
    )
    assert adopted.adjustment != shipped.adjustment
    assert (adopted.coefficients == shipped.coefficients).all()
    assert (home_folder / "weights.json").exists()


def test_a_rebuilt_engine_tells_new_speakers_apart(shared, office, tmp_path, models, monkeypatch):
    background = manifest_of(shared / "corpus" / "background", 22, tmp_path / "background.tsv")
    result = run("train", background, office, "--into", tmp_path / "new")
    assert result.returncode == 0, result.stderr
    shipped = load_engine("gmm", models)
    monkeypatch.setattr(trained, "SHIPPED", tmp_path / "new")
    rebuilt = load_engine("gmm", models)
    assert rebuilt.fingerprint != shipped.fingerprint
    trials = PreparedCorpus.prepare(read_manifest(office), rebuilt).trials(1)
    assert eer(trials.owners, trials.impostors) < 0.15


def test_too_little_to_learn_from_gives_one_line(shared, office, tmp_path):
    few = manifest_of(DEV, 3, tmp_path / "few.tsv")
    assert_one_line_error(run("train", few), "10 speakers")
    assert_one_line_error(run("train", tmp_path), "no manifest.tsv")
    background = manifest_of(shared / "corpus" / "background", 2, tmp_path / "background.tsv")
    result = run("train", background, office, "--into", tmp_path / "new")
    assert_one_line_error(result, "20 background speakers")
