import io
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech, require_speech
from dialogauth.audio.utterance import RATE
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.voice.acoustics import DEGRADATIONS
from dialogauth.voice.calibration import Comparisons, read_calibrations, save_calibration
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.engine import Voiceprint, available_engine, load_engine
from dialogauth.voice.trained import SHIPPED
from tests.support import dev_clips

PASS = np.log(200)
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
    assert llrs.diagonal().min() > PASS
    assert llrs[~np.eye(len(llrs), dtype=bool)].max() < PASS / 2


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


@given(
    score=st.floats(-50, 50),
    seconds=st.floats(0.01, 600),
    reliability=st.floats(0.001, 1),
    degradation=st.integers(0, len(DEGRADATIONS) - 1),
)
def test_an_llr_rises_with_the_score_and_falls_with_a_shared_degradation(
    gmm, score, seconds, reliability, degradation
):
    scores, shared = np.array([score, score + 0.1, score]), np.zeros((3, len(DEGRADATIONS)))
    shared[2, degradation] = 1
    trials = Comparisons({"gmm": scores}, {"gmm": reliability}, np.full(3, seconds), shared)
    plain, higher, degraded = gmm.calibration.llrs(trials)
    assert min(plain, 0) <= degraded <= plain < higher
    assert degraded < plain or plain <= 0


def test_a_voiceprint_and_a_calibration_of_the_first_release_mean_the_same(engine, voiceprints):
    name, fresh = next(iter(voiceprints.items()))
    positional = io.BytesIO()
    np.savez(positional, fresh.acoustics, fresh.seconds, *fresh.vectors.values())
    answers = [engine.observe(speeches(name, "test")[0])]
    llrs = engine.score([fresh, Voiceprint.from_bytes(positional.getvalue())], answers)
    assert llrs[1] == pytest.approx(llrs[0], abs=0.01)
    released = Path(__file__).with_name("release-0.1.0") / "calibration.json"
    assert read_calibrations(released)[engine.name] == engine.calibration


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


def test_an_adopted_calibration_is_used_only_with_the_models_that_it_fits(gmm, models, tmp_path):
    adopted = tmp_path / "calibration.json"
    save_calibration(adopted, "gmm", msgspec.structs.replace(gmm.calibration, offset=-99.0))
    assert load_engine("gmm", models, adopted).calibration.offset == -99
    save_calibration(adopted, "gmm", msgspec.structs.replace(gmm.calibration, fingerprint="old"))
    with pytest.raises(Unavailable, match="other voice models"):
        load_engine("gmm", models, adopted)
    adopted.write_text('{"gmm": {')
    with pytest.raises(Unavailable, match="damaged"):
        load_engine("gmm", models, adopted)


def test_the_shipped_models_are_small_and_need_no_training_library():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000
    code = "import sys, dialogauth.voice.engine; print({'scipy', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
