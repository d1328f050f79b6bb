"""The engines' promises on real speakers whom their background never heard."""

import numpy as np
import pytest

from dialogauth.audio.files import read_audio
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.metrics import cllr, eer
from dialogauth.evaluation.training.calibration import (
    held_out_calibrations,
    trials_under,
)
from dialogauth.evaluation.trials import PreparedCorpus
from dialogauth.evaluation.voice.conditions import conditions, first_clips, measure_conditions
from dialogauth.service.home import Home
from dialogauth.service.policy import load_policy
from dialogauth.voice.engine import load_engine
from tests.support import DEV


@pytest.fixture(scope="module")
def clips(shared):
    return read_manifest(DEV / "manifest.tsv")


@pytest.fixture(scope="module")
def corpus(clips, models):
    return PreparedCorpus.prepare(clips, load_engine("gmm", models))


def test_the_gmm_engine_keeps_its_error_rates_on_held_out_speakers(corpus):
    calibrations = held_out_calibrations(corpus)
    for answers, limit in {1: 0.045, 3: 0.028, 5: 0.024}.items():
        sets = trials_under(corpus, calibrations, answers).by_set()
        assert eer(sets["all"].owners, sets["all"].impostors) < limit
        assert all(cllr(each.owners, each.impostors) < 0.35 for each in sets.values())
        assert answers == 1 or eer(sets["cantonese"].owners, sets["cantonese"].impostors) < 0.02


def test_the_neural_engine_tells_cantonese_speakers_apart(clips, shared):
    cantonese = first_clips([clip for clip in clips if clip.set == "cantonese"], 9)
    trials = PreparedCorpus.prepare(cantonese, load_engine("gmm+neural", shared / "models")).trials(
        3
    )
    assert eer(trials.owners, trials.impostors) < 0.02
    assert np.mean(trials.owners > 0) > 0.95 > 0.05 > np.mean(trials.impostors > 0)


def test_no_condition_lets_impostors_in_even_if_the_enrolment_shares_it(corpus, shared):
    noise = read_audio(shared / "noise" / "running-tap.opus").samples
    room = read_audio(shared / "noise" / "seminar-room-response.wav").samples
    women = [clip for clip in corpus.clips if (clip.set, clip.gender) == ("numbers", "f")]
    passes_at = load_policy(Home(), "gmm").voice_threshold
    found = measure_conditions(women, corpus.engine, conditions({"tap": noise}, room), passes_at)
    assert len(found) == 7
    assert max(e.false_accepts.value for sides in found.values() for e in sides.values()) <= 1
    for harmless in ("tilted", "30 dB quieter"):
        assert found[harmless]["login"].eer.value < 10
