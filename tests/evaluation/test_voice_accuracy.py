"""The engines' promises on real speakers whom their background never heard."""

import numpy as np
import pytest

from dialogauth.domain.decision import Rival
from dialogauth.evaluation.conditions.report import Conditions, first_clips
from dialogauth.evaluation.conditions.surroundings import Sounds, read_noises
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.metrics import cllr, eer
from dialogauth.evaluation.training.noises import draw_noise
from dialogauth.evaluation.training.simulation import talkers_among
from dialogauth.evaluation.training.weights import as_installed
from dialogauth.evaluation.trials import PreparedCorpus
from dialogauth.service.home import Home
from dialogauth.voice.engine import load_engine
from tests.support import DEV

SET_LIMITS = (0.03, 0.05)


@pytest.fixture(scope="module")
def clips(shared):
    return read_manifest(DEV / "manifest.tsv")


@pytest.fixture(scope="module")
def corpus(clips, models):
    return PreparedCorpus.prepare(clips, load_engine("gmm", models))


def test_the_gmm_engine_keeps_its_error_rates(corpus):
    for answers, limit in {1: 0.045, 3: 0.028, 5: 0.024}.items():
        sets = corpus.trials(answers).by_set()
        assert eer(sets["all"].owners, sets["all"].impostors) < limit
        assert cllr(sets["all"].owners, sets["all"].impostors) < 0.35
        assert answers == 1 or eer(sets["cantonese"].owners, sets["cantonese"].impostors) < 0.02


def test_the_neural_engine_tells_cantonese_speakers_apart(clips, shared):
    cantonese = first_clips([clip for clip in clips if clip.set == "cantonese"], 9)
    trials = PreparedCorpus.prepare(cantonese, load_engine("gmm+neural", shared / "models")).trials(
        3
    )
    assert eer(trials.owners, trials.impostors) < 0.02
    assert np.mean(trials.owners > 0) > 0.95 > 0.05 > np.mean(trials.impostors > 0)


@pytest.fixture(scope="module")
def office(clips):
    """Everyone in this set shares a microphone, as insiders do."""
    return [clip for clip in clips if clip.set == "numbers"]


def accepted(clips, engine, sounds, condition, seed=0):
    """The shares of insiders and of replayers that get in."""
    home = Home()
    deciders = [(engine, as_installed(engine, home, home.settings.level))]
    found = Conditions(home, clips, {}, engine, sounds, seed).measure([condition], deciders)
    rates = found[condition].logins[engine.name]["all"]
    assert rates[Rival.INSIDER].dialogs > 500
    return rates[Rival.INSIDER].errors.value, rates[Rival.REPLAYER].errors.value


@pytest.fixture(scope="module")
def in_new_noises(office, clips, corpus):
    """Training draws its noises from other seeds."""
    talkers, found = talkers_among([clip for clip in clips if clip.set == "accented"]), {}
    for seed, kind in enumerate(("clicks", "hum", "tones", "music", "talker")):
        random = np.random.default_rng([2027, seed])
        sounds = Sounds(talkers, [draw_noise(kind, random, talkers) for _ in range(8)])
        found[kind] = accepted(office, corpus.engine, sounds, "clatter", seed)
    return found


def test_no_new_noise_takes_a_set_past_its_limits(in_new_noises):
    assert all(np.max([*in_new_noises.values()], axis=0) <= SET_LIMITS), in_new_noises


def test_new_noises_together_let_in_half_a_percent_of_insiders_at_most(in_new_noises):
    assert np.mean([insiders for insiders, _ in in_new_noises.values()]) <= 0.005


@pytest.mark.parametrize(
    ("name", "noise", "condition"),
    [
        ("gmm", "clock-tick", "clatter"),
        ("gmm", "made-up-typing", "clatter"),
        ("gmm+neural", "rain", "desk"),
    ],
)
def test_recorded_noises_let_no_insider_in(office, clips, shared, name, noise, condition):
    recorded = read_noises([shared / "noise" / "everyday" / f"{noise}.opus"])
    sounds = Sounds(talkers_among(clips), recorded, recorded)
    rates = accepted(office, load_engine(name, shared / "models"), sounds, condition)
    assert all(np.array(rates) <= SET_LIMITS), rates
