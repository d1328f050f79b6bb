from pathlib import Path

import numpy as np
import pytest

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.baselines.prompted import digit_strings
from dialogauth.evaluation.manifest import Clip, Role, read_manifest
from dialogauth.evaluation.trials import Trials, require_trials, runs
from dialogauth.evaluation.voice.report import speaker_eer
from tests.support import DEV


def clip(speaker, role="test", name="", **columns):
    return Clip(Path(name), name, speaker, Role(role), **columns)


def test_a_run_stays_within_one_speaker_and_session():
    tests = [clip("a", name=name, session=name[0]) for name in ("x1", "y1", "x2", "x3", "y2")]
    clips = [clip("a", "enrol"), tests[0], clip("b", name="b1", session="x"), *tests[1:]]
    found = [[each.name for each in run.clips] for run in runs(clips, 2)]
    assert found == [["x1", "x2"], ["x2", "x3"], ["y1", "y2"]]


def test_claims_are_the_enrolled_speakers_of_the_same_set_and_gender():
    clips = [
        clip("a", "enrol", gender="f"),
        clip("b", "enrol", gender="f"),
        clip("man", "enrol", gender="m"),
        clip("elsewhere", "enrol", gender="f", set="other"),
        clip("cohort", "background", gender="f"),
        clip("a", gender="f"),
        clip("visitor", gender="f"),
    ]
    assert [run.claimed for run in runs(clips, 1)] == [("a", "b"), ("a", "b")]


def test_the_corpus_gives_its_known_number_of_trials(shared):
    tests = runs(read_manifest(DEV / "manifest.tsv"), 1)
    pooled = Trials.of(tests, [np.zeros(len(run.claimed)) for run in tests]).by_set()["all"]
    assert (len(pooled.owners), len(pooled.impostors)) == (1058, 13938)


def test_one_speaker_alone_gives_no_trials():
    with pytest.raises(BadInput, match="another speaker"):
        require_trials([clip("a", "enrol"), clip("a")])


def test_each_speaker_has_their_own_threshold_in_the_thesis_measure():
    tests = runs([clip(name, role) for name in "abc" for role in ("enrol", "test")], 1)
    scores = np.array([[1, 10, 25], [0, 11, 26], [0, 10, 20]], float)
    assert speaker_eer(Trials.of(tests, list(scores))).value == pytest.approx(1 / 3)


def test_the_hmm_is_tested_only_on_digits_that_were_enrolled():
    enrolment = clip("a", "enrol", text="Enter three, 57")
    tests = [clip("a", text=text) for text in ("35-73", "five Seven", "enter 3", "3 9", "")]
    cantonese = clip("a", text="三五", language="yue")
    assert digit_strings([enrolment, *tests, cantonese]) == [enrolment, *tests[:2]]
