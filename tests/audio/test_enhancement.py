"""What the recogniser's input gains, on signals whose clean form is known."""

import numpy as np
import pytest

from dialogauth.audio.enhancement import dereverberate, equalise
from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE
from tests.support import SAMPLES


@pytest.fixture(scope="module")
def speech():
    return read_audio(SAMPLES / "owner-birthday.opus").samples


def likeness(one, other):
    return np.corrcoef(one, other)[0, 1]


def test_dereverberation_weakens_an_echo(speech):
    echoing = speech + 0.6 * np.roll(speech, RATE // 20)
    assert likeness(dereverberate(echoing), speech) > likeness(echoing, speech) + 0.05


def test_two_microphones_sound_alike_once_equalised(speech):
    dull = np.convolve(speech, np.float32([1, 2, 3, 4, 3, 2, 1]), "same") + speech
    thin = np.convolve(speech, np.float32([-1, 2.2, -1]), "same")
    assert likeness(dull, thin) < 0.8 < likeness(equalise(dull), equalise(thin))


@pytest.mark.parametrize("enhance", [dereverberate, equalise])
@pytest.mark.parametrize("length", [1, 511, RATE + 1])
def test_silence_of_any_length_stays_silence(enhance, length):
    enhanced = enhance(np.zeros(length, np.float32))
    assert (enhanced.shape, enhanced.dtype, enhanced.any()) == ((length,), np.float32, False)
