import subprocess
import sys
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech, require_speech
from dialogauth.audio.utterance import RATE
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.voice.acoustics import HARMS
from dialogauth.voice.calibration import save_calibration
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
    ratios = np.array([engine.score([*voiceprints.values()], own) for own in answers])
    assert ratios.diagonal().min() > PASS
    assert ratios[~np.eye(len(ratios), dtype=bool)].max() < PASS / 2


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
    ratios = engine.score([fresh, Voiceprint.from_bytes(fresh.to_bytes())], [answer])
    assert ratios[1] == pytest.approx(ratios[0], abs=0.01)
    with pytest.raises(Unavailable, match="damaged"):
        Voiceprint.from_bytes(fresh.to_bytes()[:-100])


@given(
    scores=st.tuples(st.floats(-50, 50), st.floats(-1, 1)),
    seconds=st.tuples(st.floats(0.01, 600), st.floats(0.01, 600)),
    harm=st.integers(0, len(HARMS) - 1),
)
def test_a_ratio_rises_with_the_score_and_falls_with_shared_harm(gmm, scores, seconds, harm):
    comparisons = np.tile([*scores, *seconds, *[0] * len(HARMS)], (3, 1))
    comparisons[1, 0] += 0.1
    comparisons[2, 4 + harm] = 1
    plain, higher, harmed = gmm.calibration.ratios(comparisons)
    assert min(plain, 0) <= harmed <= plain < higher
    assert harmed < plain or plain <= 0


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
