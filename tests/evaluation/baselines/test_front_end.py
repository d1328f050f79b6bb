import numpy as np
import pytest
from scipy import fft, linalg, signal

from dialogauth.evaluation.baselines.front_end import FrontEnd
from dialogauth.voice.features import TELEPHONE_BAND

NOISE = np.random.default_rng(0).normal(0, 0.05, 32_000)
POLES = np.array([0.9 * np.exp(0.5j), 0.85 * np.exp(1.4j)])
VOWEL = signal.lfilter([1], np.poly([*POLES, *POLES.conj(), 0.97]), NOISE).astype(np.float32)


def test_lpcc_finds_the_closed_form_cepstrum_of_a_known_filter():
    orders = np.arange(1, 13)
    expected = 2 * (POLES[:, None] ** orders).sum(axis=0).real / orders
    found = FrontEnd("lpcc").frames(VOWEL)[:, :12].mean(axis=0)
    assert found == pytest.approx(expected, abs=0.03)


def test_a_frame_is_the_thesis_recipe_done_by_hand():
    emphasised = signal.lfilter([1, -0.97], [1], VOWEL)
    windows = [emphasised[at : at + 410] * np.hamming(410) for at in range(0, 31_591, 160)]
    lags = np.correlate(windows[7], windows[7], "full")[409:424]
    inverse = np.fft.rfft([1, *-linalg.solve_toeplitz(lags[:-1], lags[1:])], 4096)
    energy = np.log(np.sum(np.square(windows), axis=1))
    frames = FrontEnd("lpcc").frames(VOWEL)
    assert frames.shape == (len(windows), 39)
    assert frames[7, :12] == pytest.approx(np.fft.irfft(-2 * np.log(abs(inverse)))[1:13], abs=2e-3)
    assert frames[:, 12] == pytest.approx(energy - energy.max() + 1, abs=0.03)


def test_telephone_mfcc_is_the_thesis_recipe_done_by_hand():
    window = signal.lfilter([1, -0.97], [1], VOWEL)[160:570] * np.hamming(410)
    power = abs(np.fft.rfft(window, 512)) ** 2
    mels = 2595 * np.log10(1 + np.r_[TELEPHONE_BAND, np.fft.rfftfreq(512, 1 / 16_000)] / 700)
    edges = np.linspace(*mels[:2], 22)
    bank = [np.interp(mels[2:], edges[at : at + 3], [0, 1, 0]) for at in range(20)]
    expected = fft.dct(np.log(bank @ power), norm="ortho")[1:13]
    found = FrontEnd("mfcc", TELEPHONE_BAND).frames(VOWEL)[1, :12]
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("cepstra", ["lpcc", "mfcc"])
def test_only_the_telephone_band_is_deaf_to_a_high_whistle(cepstra):
    whistling = VOWEL + np.sin(np.arange(len(VOWEL)) * 2.4, dtype=np.float32) / 50

    def change(front_end):
        return np.abs(front_end.frames(whistling) - front_end.frames(VOWEL))[:, :12].mean()

    assert change(FrontEnd(cepstra, TELEPHONE_BAND)) < change(FrontEnd(cepstra)) / 20
