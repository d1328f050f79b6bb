import numpy as np
import pytest

from dialogauth import BadInput, Utterance
from dialogauth.domain.enrolment import Advice
from dialogauth.evaluation.training.augmentation import Channel
from dialogauth.evaluation.training.noises import draw_noise
from dialogauth.service.enrolment.takes import look_over
from tests.sample_person import recording

RATE = 8_000
TONE = 0.5 * np.sin(np.arange(RATE) * np.pi / 20)
PCM = np.round(TONE * 2**15).astype(np.int16)

FORMS = {
    "list of floats": TONE.tolist(),
    "list of integers": PCM.tolist(),
    "list of frames": np.c_[0 * PCM, PCM].tolist(),
    "int16": PCM,
    "big-endian": PCM.astype(">i2"),
    "memoryview of int16": memoryview(PCM),
    "uint8": np.round(TONE * 2**7 + 2**7).astype(np.uint8),
    "16 bits in int32": PCM.astype(np.int32),
    "16 bits in int64": PCM.astype(np.int64),
    "16 bits in uint32": (PCM.astype(np.int32) + 2**15).astype(np.uint32),
    "24 bits in int32": PCM.astype(np.int32) << 8,
    "int32": PCM.astype(np.int32) << 16,
    "one column": TONE[:, None],
    "one row": TONE[None],
    "channels first": np.stack([0 * TONE, TONE]),
    "many channels": np.c_[np.zeros((RATE, 15)), TONE],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_samples_gives_the_same_sound(form):
    expected = Utterance.from_samples(TONE, RATE).samples
    assert expected.max() == pytest.approx(0.5, abs=0.01)
    assert np.allclose(Utterance.from_samples(FORMS[form], RATE).samples, expected, atol=0.01)


def test_a_list_that_touches_full_scale_is_still_16_bits():
    pcm = np.round(TONE * 2**16).astype(int)
    assert (pcm.min(), pcm.max()) == (-(2**15), 2**15)
    assert Utterance.from_samples(pcm.tolist(), RATE).samples.max() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("rate", [8000.0, np.int16(8000), np.float32(8000), np.uint64(8000)])
def test_a_rate_may_be_any_kind_of_number(rate):
    assert Utterance.from_samples(TONE, rate).seconds == 1


@pytest.mark.parametrize("rate", ["8000", None, True, 0, -8000, 44.1, np.nan, np.inf, 10**400, PCM])
def test_a_nonsensical_rate_is_named(rate):
    with pytest.raises(BadInput, match="sample rate"):
        Utterance.from_samples(TONE, rate)


FAULTS = {
    "ragged": ([[0.1, 0.2], [0.3]], "differ in length"),
    "blocks": (TONE.reshape(25, -1), "Join any blocks"),
    "three axes": (TONE.reshape(2, 2, -1), r"shaped \(2, 2, 2000\)"),
    "one number": (0.5, r"shaped \(\)"),
    "bytes": (PCM.tobytes(), "Bytes"),
    "bytearray": (bytearray(PCM.tobytes()), "Bytes"),
    "memoryview of bytes": (memoryview(PCM.tobytes()), "Bytes"),
    "text": ("answer.wav", "floats or PCM integers"),
    "nothing": (None, "floats or PCM integers"),
    "complex": (TONE * 1j, "floats or PCM integers"),
    "not a number": (TONE * np.nan, "not finite"),
    "huge": (TONE * 1e38, "huge"),
    "too long": (np.broadcast_to(0.0, (2, 700 * RATE)), "10 minutes"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_samples_that_cannot_be_read_are_refused_with_the_cause(fault):
    samples, cause = FAULTS[fault]
    with pytest.raises(BadInput, match=cause):
        Utterance.from_samples(samples, RATE)


@pytest.mark.parametrize("shape", [(0,), (0, 2), (2, 0)])
def test_no_samples_make_an_empty_utterance(shape):
    assert Utterance.from_samples(np.zeros(shape, int), RATE).seconds == 0


def test_enrolment_warns_of_ticks_that_the_snr_does_not_show():
    said = np.pad(recording("staff-id").samples, 16_000)
    ticks = draw_noise("clicks", np.random.default_rng(0), ())
    noisy = look_over(Utterance(Channel(noise=ticks).apply(said, np.random.default_rng(0))))
    assert noisy.speech.snr > 25
    assert noisy.advice == (Advice.NOISY,)
    assert not look_over(Utterance(said)).advice
