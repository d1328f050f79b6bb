import json

import pytest

from dialogauth.answers.bank import load_bank
from dialogauth.domain.evidence import MATCH
from dialogauth.evaluation.answers.trials import Truth, read_trials
from tests.support import DEV, assert_one_line_error, dev_clips, run

CASES = "question\tenrolled\theard\texpected\n"


def write_manifest(path, clips):
    columns = ("path", "set", "speaker", "role", "text")
    rows = [columns, *([str(clip[column]) for column in columns] for clip in clips)]
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path


def test_cases_are_counted_and_the_wrong_ones_named(tmp_path):
    (table := tmp_path / "cases.tsv").write_text(
        CASES + "favourite-colour\tpurple\t紫色\tmatch\n"
        "favourite-colour\tpurple\t\tunclear\n"
        "staff-id\t3572\t3572\tmismatch\n"
        "staff-id\t3572\t3573\tmatch\n",
        "utf-8",
    )
    report = json.loads(run("evaluate", "answers", table, "--json").stdout)
    assert (report["cases"], report["correct"], report["false_matches"]) == (4, 2, 1)
    assert "Line 4: '3572' for '3572' gave match" in run("evaluate", "answers", table).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("question\tenrolled\theard\nstaff-id\t1\t1\n", "expected"),
        (CASES + "staff-id\t3572\t3572\tmaybe\n", "line 2"),
        (CASES + "shoe-size\t9\t9\tmatch\n", "shoe-size"),
        ("path\tspeaker\trole\ntable.tsv\tmei\ttest\n", "text"),
    ],
)
def test_a_bad_table_gives_one_line(tmp_path, content, cause):
    (table := tmp_path / "table.tsv").write_text(content)
    assert_one_line_error(run("evaluate", "answers", table), cause)


def test_real_speech_meets_the_limits(shared, tmp_path):
    clips = [
        *dev_clips(set="words")[::13],
        *dev_clips(set="digits")[::9],
        *dev_clips(set="cantonese")[::9],
    ]
    manifest = write_manifest(tmp_path / "manifest.tsv", clips)
    report = json.loads(run("evaluate", "answers", manifest, "--json").stdout)
    assert {"challenge", "digits", "number", "text"} <= report["kinds"].keys()
    # So few clips cannot show the published rates, so the floors leave room for chance.
    for name, floor in (("words", 85), ("digits", 80), ("cantonese", 75)):
        assert report["sets"][name]["matched"]["percent"] >= floor
        assert report["sets"][name]["unrelated_matched"]["percent"] <= 0.5
    assert report["sets"]["digits"]["near_miss_matched"]["percent"] <= 3


def test_no_wrong_trial_is_the_answer_that_was_said(shared):
    trials = read_trials(DEV / "manifest.tsv", load_bank())
    assert {clip.set for clip in trials} >= {"words", "numbers", "cantonese", "digits"}
    for clip, tried in list(trials.items())[::7]:
        for trial in tried:
            assert (trial.enrolled.judge(clip.text) == MATCH) == (trial.truth is Truth.RIGHT)
