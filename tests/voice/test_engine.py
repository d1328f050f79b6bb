import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech, require_speech
from dialogauth.audio.utterance import RATE, Utterance
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.evidence import Hindrance
from dialogauth.evaluation.training.augmentation import Channel
from dialogauth.evaluation.training.noises import draw_noise
from dialogauth.service.home import Home
from dialogauth.service.policy import load_policy
from dialogauth.voice.acoustics import hindrance
from dialogauth.voice.adopted import read_adjustment, save_adjustment
from dialogauth.voice.calibration import Adjustment, Comparisons
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.engine import Observation, Voiceprint, available_engine, load_engine
from dialogauth.voice.trained import SHIPPED
from tests.support import dev_clips

TIME = np.arange(2 * RATE) / RATE
NOT_SPEECH = {
    "silence": 0 * TIME,
    "hiss": np.random.default_rng(0).normal(0, 0.1, len(TIME)),
    "tone": np.sin(2 * np.pi * 440 * TIME) / 2,
    "buzz": 120 * TIME % 1 - 0.5,
    "sweep": np.sin(2 * np.pi * 1000 * TIME**2) / 2,
    "click": np.ones(3) / 2,
}


@cache
def speeches(speaker, role):
    paths = [row["path"] for row in dev_clips(set="digits", speaker=speaker, role=role)[:8]]
    return [require_speech(read_audio(path), path) for path in paths]


def as_speech(samples):
    """Get past the speech detector, which refuses all of these in a login."""
    return Speech(np.float32(samples), level=-20, snr=30)


@pytest.fixture(scope="module")
def gmm(models):
    return load_engine("gmm", models)


@pytest.fixture(scope="module", params=["gmm", "gmm+neural"])
def engine(request, shared):
    return load_engine(request.param, shared / "models")


@pytest.fixture(scope="module")
def voiceprints(engine):
    """Six men who say the same ten words in the same narrow band."""
    names = sorted({row["speaker"] for row in dev_clips(set="digits")})
    return {name: engine.enrol(speeches(name, "enrol")) for name in names}


def test_owners_pass_and_men_on_the_same_narrow_band_do_not(engine, voiceprints):
    answers = [list(map(engine.observe, speeches(name, "test")[:3])) for name in voiceprints]
    llrs = np.array([engine.score([*voiceprints.values()], own) for own in answers])
    passes_at = load_policy(Home(), engine.name).voice_threshold
    assert llrs.diagonal().min() > passes_at > llrs[~np.eye(len(llrs), dtype=bool)].max()


def test_one_word_counts_for_less_than_three_answers(engine, voiceprints):
    name, voiceprint = next(iter(voiceprints.items()))
    answers = speeches(name, "test")[:3]
    word = engine.observe(replace(answers[0], samples=answers[0].samples[: RATE * 7 // 10]))
    whole = engine.score([voiceprint], list(map(engine.observe, answers)))
    assert engine.score([voiceprint], [word]) < whole


@pytest.mark.parametrize("sound", NOT_SPEECH)
def test_what_is_not_speech_never_favours_the_owner(engine, voiceprints, sound):
    heard = engine.observe(as_speech(NOT_SPEECH[sound]))
    for answers in ([heard], [heard] * 6):
        assert (engine.score([*voiceprints.values()], answers) < 0).all()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_samples_that_are_not_finite_get_no_score(gmm, value):
    with pytest.raises(BadInput, match="finite"):
        gmm.observe(as_speech(np.r_[NOT_SPEECH["hiss"], value]))


def test_a_stored_voiceprint_scores_as_the_fresh_one(engine, voiceprints):
    name, fresh = next(iter(voiceprints.items()))
    answer = engine.observe(speeches(name, "test")[0])
    llrs = engine.score([fresh, Voiceprint.from_bytes(fresh.to_bytes())], [answer])
    assert llrs[1] == pytest.approx(llrs[0], abs=0.01)
    with pytest.raises(Unavailable, match="damaged"):
        Voiceprint.from_bytes(fresh.to_bytes()[:-100])


@pytest.fixture(scope="module")
def trial(engine, voiceprints):
    name, voiceprint = next(iter(voiceprints.items()))
    return engine.compare([voiceprint], [engine.observe(speeches(name, "test")[0])])


@given(data=st.data(), rise=st.floats(0.01, 10))
def test_an_llr_rises_with_every_score_in_any_condition(engine, trial, data, rise):
    cues = {name: cue + data.draw(st.floats(-1, 1)) for name, cue in trial.cues.items()}
    name = data.draw(st.sampled_from(sorted(trial.scores)))
    higher = {**trial.scores, name: trial.scores[name] + rise}
    llrs = [engine.calibration.llrs(Comparisons(scores, cues)) for scores in (trial.scores, higher)]
    assert llrs[0] <= llrs[1]


def test_a_condition_that_training_never_met_cannot_pass(engine, trial):
    assert engine.calibration.llrs(trial) > 0
    for name in engine.calibration.cues:
        for value in (-1e4, np.nan):
            strange = Comparisons(trial.scores, {**trial.cues, name: np.array([value])})
            assert not engine.calibration.llrs(strange) > 0.1, name


def test_a_login_is_told_what_hinders_it(gmm):
    name = dev_clips(set="sessions")[0]["speaker"]
    enrol, test = (dev_clips(speaker=name, role=role)[:6] for role in ("enrol", "test"))
    random = np.random.default_rng(0)

    def heard(rows, channel):
        sounds = (channel.apply(read_audio(row["path"]).samples, random) for row in rows)
        return [require_speech(Utterance(sound), "clip") for sound in sounds]

    voiceprint = gmm.enrol(heard(enrol, Channel()))
    for channel, expected in [
        (Channel(), None),
        (Channel(noise=draw_noise("hiss", random, ()), snr=10), Hindrance.NOISE),
        (Channel(telephone=True), Hindrance.NEW_MICROPHONE),
    ]:
        answers = Observation.pool([*map(gmm.observe, heard(test, channel))])
        assert hindrance(voiceprint.vectors, answers.vectors) is expected


def test_a_missing_or_damaged_speaker_model_fails_closed(tmp_path):
    assert available_engine(tmp_path) == "gmm"
    with pytest.raises(Unavailable, match="missing"):
        load_engine("gmm+neural", tmp_path)
    (tmp_path / "campplus.onnx").write_text("<html>Not found</html>")
    with pytest.raises(Unavailable, match="damaged"):
        load_engine(available_engine(tmp_path), tmp_path)


def test_a_speaker_model_is_known_by_its_embedding_of_the_probe(shared):
    embedder = Embedder(shared / "models")
    embedder.require_probe(embedder.probe)
    with pytest.raises(Unavailable, match="not the model"):
        embedder.require_probe(embedder.embed(np.float32(NOT_SPEECH["buzz"])))


def test_an_adjustment_to_other_models_carries_over_only_its_strictness(gmm, models, tmp_path):
    adopted = tmp_path / "calibration.json"

    def loaded(fingerprint, adjustment):
        save_adjustment(adopted, "gmm", fingerprint, adjustment)
        return load_engine("gmm", models, adopted).calibration.adjustment

    assert loaded(gmm.fingerprint, Adjustment(2, 3)) == (2, 3)
    assert loaded("old", Adjustment(2, 3)) == (1, 0)
    assert loaded("old", Adjustment(1, -1)) == (1, -1)
    assert loaded("old", Adjustment(1, -99)) == (1, -2)
    adopted.write_text('{"gmm": {')
    with pytest.raises(Unavailable, match="damaged"):
        load_engine("gmm", models, adopted)


@pytest.mark.parametrize(("stricter", "shift"), [(0, 0), (1, -1), (-5, 0)])
def test_a_calibration_of_the_first_release_keeps_its_strictness(engine, tmp_path, stricter, shift):
    saved = json.loads((Path(__file__).with_name("release-0.1.0") / "calibration.json").read_text())
    saved[engine.name]["offset"] -= stricter
    (adopted := tmp_path / "calibration.json").write_text(json.dumps(saved))
    carried = read_adjustment(adopted, engine.name, engine.fingerprint)
    assert carried == pytest.approx((1, shift), abs=0.05)


def test_the_shipped_models_are_small_and_need_no_training_library():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000
    code = "import sys, dialogauth.voice.engine; print({'scipy', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
