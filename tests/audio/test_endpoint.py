import numpy as np
import pytest
import soxr

from dialogauth.audio.endpoint import Endpointer
from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE
from tests.virtual_microphone import Speaker, silence


def take_of(sound, rate=RATE):
    frames = soxr.resample(np.asarray(sound, np.float32), RATE, rate).reshape(-1, *sound.shape[1:])
    endpointer = Endpointer(rate, frames[0].size)
    for block in np.array_split(frames, len(frames) * 50 // rate):
        endpointer.feed(block.tobytes())
    return endpointer


@pytest.fixture
def answer(shared):
    return np.concatenate([silence(2), Speaker("fsja").digits("672"), silence(1)])


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100, 96_000])
def test_speech_is_found_at_any_rate_with_its_first_syllable(answer, rate):
    endpointer = take_of(answer, rate)
    assert endpointer.silence == pytest.approx(1, abs=0.25)
    kept = endpointer.utterance()
    assert len(answer) / RATE - 2 < kept.seconds < len(answer) / RATE - 0.5


@pytest.mark.parametrize("other", [0, -1], ids=["other socket empty", "opposite phase"])
def test_speech_is_found_on_either_channel(answer, other):
    endpointer = take_of(np.stack([answer * other, answer], axis=1), 48_000)
    assert endpointer.start == pytest.approx(2, abs=0.35)
    assert np.abs(endpointer.utterance().samples).max() > 0.1


def test_speech_forty_decibels_down_is_found(answer):
    assert take_of(answer / 100).start == pytest.approx(2, abs=0.35)


@pytest.mark.parametrize("folder", ["noise", "noise/everyday"])
def test_speech_ends_although_the_noise_goes_on(answer, shared, folder):
    for file in sorted((shared / folder).glob("*.opus")):
        noise = read_audio(file).samples[: len(answer)]
        endpointer = take_of(answer + noise * answer.std() / noise.std() / 5)
        assert endpointer.start == pytest.approx(2, abs=0.4), file.name
        assert endpointer.silence > 0.6, file.name


def test_a_key_click_is_not_speech():
    sound = silence(2)
    sound[RATE : RATE + 160] = np.random.default_rng(0).normal(0, 0.3, 160)
    assert take_of(sound).start is None


def test_samples_that_are_not_numbers_are_survived():
    endpointer = Endpointer(RATE, 1)
    endpointer.feed(np.array([np.nan, np.inf, 0.1] * 400, np.float32).tobytes())
    assert 0 <= endpointer.level <= 1
    assert np.isfinite(endpointer.utterance().samples).all()


@pytest.mark.parametrize("lead_in", [8000, 8170])
def test_a_last_digit_that_the_vad_half_misses_after_a_pause_is_kept(shared, lead_in):
    speaker = Speaker("fsja")
    for _ in range(6):
        said, endpointer = speaker.digits("9361"), Endpointer(16_000, 1)
        endpointer.feed(np.pad(said, (lead_in, 24_000)).astype(np.float32).tobytes())
        assert endpointer.end > (lead_in + len(said)) / 16_000 - 0.4
