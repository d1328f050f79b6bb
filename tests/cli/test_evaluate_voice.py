import csv
import json
import wave

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from sklearn.metrics import roc_curve

from dialogauth.cli.evaluate.voice import FUSION_RULES, PAPER_SYSTEMS, papers, voice
from dialogauth.evaluation.baselines.fusion import RULES
from dialogauth.evaluation.baselines.systems import SYSTEMS
from tests.support import assert_one_line_error, dev_clips, run


def write_manifest(folder, rows, columns=("path", "speaker", "role")):
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return folder / "manifest.csv"


def some_clips(name="digits", people=4, enrol=4, test=5):
    speakers = list(dict.fromkeys(row["speaker"] for row in dev_clips(set=name)))[:people]
    return [
        row
        for speaker in speakers
        for role, count in (("enrol", enrol), ("test", test))
        for row in dev_clips(speaker=speaker, role=role)[:count]
    ]


def report(command, *arguments):
    """Run in this process, which has already loaded the libraries."""
    result = CliRunner().invoke(command, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def read_trials(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture
def silence(tmp_path):
    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(bytes(32_000))
    return "silence.wav"


def test_the_trials_file_bears_out_the_report(shared, tmp_path):
    manifest = write_manifest(tmp_path, some_clips("sessions", people=6, enrol=1))
    trials, plots = tmp_path / "out" / "trials.tsv", tmp_path / "plots"
    result = run("evaluate", "voice", manifest, "--json", "--trials", trials, "--plots", plots)
    figures = json.loads(result.stdout)
    assert figures["system"] == "gmm"
    for answers, runs in (("1", 5), ("3", 3), ("5", 1)):
        rows = [row for row in read_trials(trials) if row["answers"] == answers]
        assert len(rows) == 6 * 6 * runs
        target, scores = zip(*((int(r["target"]), float(r["score"])) for r in rows), strict=True)
        false_accepts, hits, _ = roc_curve(target, scores, drop_intermediate=False)
        eer = 100 * np.maximum(false_accepts, 1 - hits).min()
        low, high = figures["eer_interval"]["all"][answers]
        assert figures["eer"]["all"][answers] == pytest.approx(eer)
        assert low <= figures["eer"]["all"][answers] <= high
    assert figures["eer"]["all"]["1"] < 25
    assert all(imread(plots / name).std() > 0.05 for name in ("det.png", "scores.png"))


@pytest.mark.parametrize("system", ["gmm", "lpcc-gmm"])
def test_silence_stays_in_its_trials_with_the_lowest_score(shared, tmp_path, silence, system):
    rows = some_clips(people=3, enrol=2, test=2)
    rows += [rows[-1] | {"path": silence}, {"path": silence, "speaker": "=mute", "role": "enrol"}]
    manifest, trials = write_manifest(tmp_path, rows), tmp_path / "trials.tsv"
    figures = report(voice, manifest, "--system", system, "--trials", trials)
    silent, heard = [], []
    for row in (row for row in read_trials(trials) if row["answers"] == "1"):
        is_silent = row["path"] == silence or row["enrolled"] == "'=mute"
        (silent if is_silent else heard).append(float(row["score"]))
    assert (len(silent), len(heard)) == (4 + 6, 6 * 3)
    assert -np.inf < min(silent) <= max(silent) < min(heard)
    assert figures["unusable"] == [silence, silence]


@pytest.mark.parametrize("system", ["mfcc-gmm", "lpcc-hmm-telephone", "kl-tnorm"])
def test_the_papers_systems_tell_real_speakers_apart(shared, tmp_path, system):
    rows = some_clips(people=6, test=3)
    manifest = write_manifest(tmp_path, rows, ("path", "speaker", "role", "text"))
    figures = report(voice, manifest, "--system", system)
    assert figures["eer"]["all"]["1"] < 15


def test_background_speakers_make_a_cohort_and_are_never_claimed(shared, tmp_path):
    rows = some_clips(people=5, test=2)
    others = [row | {"role": "background"} for row in rows[12:]]
    trials, scores = tmp_path / "trials.tsv", []
    for clips in (rows[:12], rows[:12] + others):
        manifest = write_manifest(tmp_path, clips)
        report(voice, manifest, "--system", "lpcc-gmm", "--trials", trials)
        scores.append([float(row["score"]) for row in read_trials(trials)])
    bare, normalised = scores
    assert len(bare) == len(normalised) == 8
    assert normalised != bare


def test_a_digit_enrolled_only_in_silence_cannot_be_passed(shared, tmp_path, silence):
    rows = some_clips(people=2, enrol=1, test=1)
    rows = [row | {"text": "1 1" if row["role"] == "enrol" else "2 2"} for row in rows]
    rows.append(rows[0] | {"path": silence, "text": "2"})
    manifest = write_manifest(tmp_path, rows, ("path", "speaker", "role", "text"))
    assert report(voice, manifest, "--system", "lpcc-hmm")["eer"]["all"]["1"] == 50


def test_every_system_and_rule_can_be_chosen():
    assert tuple(SYSTEMS) == PAPER_SYSTEMS
    assert tuple(RULES) == FUSION_RULES


def test_the_table_shows_a_sets_name_as_text(shared, tmp_path):
    rows = [row | {"set": "[/b]辦公室"} for row in some_clips(people=2, enrol=1, test=1)]
    manifest = write_manifest(tmp_path, rows, ("path", "speaker", "role", "set"))
    assert "[/b]辦公室" in CliRunner().invoke(voice, [str(manifest)]).stdout


def test_every_comparison_runs_on_a_bilingual_manifest(shared, tmp_path):
    # Nobody in the corpus speaks both languages, so every other clip is marked as Cantonese.
    rows = some_clips(people=3, enrol=4, test=3)
    rows = [row | {"language": ("en", "yue")[index % 2]} for index, row in enumerate(rows)]
    manifest = write_manifest(tmp_path, rows, ("path", "speaker", "role", "text", "language"))
    experiments = report(papers, manifest)
    assert [len(found) for found in experiments.values()] == [4, 5, 6, 6, 4, 3, 7]
    crossed = experiments["Languages (lpcc-gmm, bilingual speakers)"][1]
    options = "--system", "lpcc-gmm", "--enrol-language", "en", "--test-language", "yue"
    alone = report(voice, manifest, *options)
    assert (crossed["setting"], crossed["paper"]) == ("enrol en, test yue", "5.92")
    assert crossed["eer"][0] == alone["eer"]["all"]["1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "is not an audio file"),
        (["--system", "lpcc-hmm"], "needs a text column"),
        (["--cohort", "5"], "for the papers' systems"),
        (["--test-language", "yue"], "no trials"),
        (["--trials", "manifest.csv"], "is an input"),
    ],
)
def test_bad_input_gives_one_line(tmp_path, options, cause):
    (tmp_path / "notes.wav").write_text("not sound")
    rows = [{"path": "notes.wav", "speaker": s, "role": r} for s in "ab" for r in ("enrol", "test")]
    manifest = write_manifest(tmp_path, rows * 20)
    assert_one_line_error(run("evaluate", "voice", manifest, *options, cwd=tmp_path), cause)
