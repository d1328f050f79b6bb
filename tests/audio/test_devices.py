"""Sound cards that renumber or lose sound, which a virtual microphone cannot be made to do."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dialogauth.audio.files import read_audio
from dialogauth.audio.microphone import Block
from dialogauth.audio.portaudio import BLOCKS_A_SECOND
from dialogauth.audio.quality import Unusable, assess
from dialogauth.audio.utterance import RATE
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.sound import Fault, SoundFault
from dialogauth.service.enrolment.takes import look_over
from dialogauth.service.microphone import Capture, Microphone, Pace, microphone_names
from tests.support import dev_clips
from tests.virtual_microphone import silence

BUILT_IN, LINE_IN = "HDA Intel: Analog (hw:{},0)", "HDA Intel: Analog (hw:{},2)"
HEADSET = "Headset: USB Audio (hw:{},0)"


@pytest.fixture
def plug(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("stand_in")))
    monkeypatch.setenv("SOUND_CARDS", str(tmp_path))

    def describe(*names, sound=b"", overflow_at=None):
        cards = {"names": names, "overflow_at": overflow_at}
        (tmp_path / "cards.json").write_text(json.dumps(cards))
        (tmp_path / "sound").write_bytes(bytes(sound))

    return describe


def opened(name):
    """The place in the list of the device that a saved name opens, or the fault."""
    try:
        with Microphone(name) as microphone:
            return microphone.device.rate // RATE - 1
    except SoundFault as error:
        return error.fault


@pytest.mark.parametrize("as_listed", [True, False], ids=["as listed", "with a card number"])
def test_a_saved_name_finds_its_device_after_the_cards_renumber(plug, as_listed):
    before = [BUILT_IN.format(0), LINE_IN.format(0), HEADSET.format(1), "default"]
    plug(*before)
    saved = microphone_names() if as_listed else before
    plug(HEADSET.format(0), BUILT_IN.format(1), LINE_IN.format(1), "default")
    assert [opened(name) for name in saved] == [1, 2, 0, 3]


def test_another_device_at_the_saved_address_or_on_the_same_card_is_not_taken(plug):
    plug(BUILT_IN.format(1))
    assert opened(HEADSET.format(1)) is opened(LINE_IN.format(1)) is Fault.NOT_FOUND


def test_one_of_two_like_microphones_never_stands_in_for_the_other(plug):
    plug(HEADSET.format(1), HEADSET.format(2))
    saved = microphone_names()
    plug(HEADSET.format(2), HEADSET.format(3))
    assert [opened(name) for name in saved] == [0, 1]
    assert opened(HEADSET.format(3)) == 1
    assert opened(HEADSET.format(1)) is Fault.NOT_FOUND
    plug(HEADSET.format(2))
    assert [opened(name) for name in saved] == [Fault.NOT_FOUND] * 2


def test_an_overflow_is_reported_on_the_block_that_follows_it(plug):
    plug("default", sound=silence(1), overflow_at=3)
    with Microphone() as microphone:
        blocks = microphone.blocks(since=0)
        assert [at for at in range(BLOCKS_A_SECOND) if next(blocks).lost] == [3]


def test_sound_dropped_from_the_backlog_is_reported(plug):
    plug("default", sound=silence(40))
    with Microphone() as microphone:
        blocks = microphone.blocks(since=0)
        assert [at for at in range(BLOCKS_A_SECOND) if next(blocks).lost] == [0]


@pytest.fixture
def hear(shared):
    """Listen to an answer with sound lost at a time from its start, or else from its end."""
    speech = read_audio(dev_clips(set="digits", speaker="fsja")[0]["path"]).samples
    sound, size = np.concatenate([silence(3), speech, silence(3)]), RATE // BLOCKS_A_SECOND

    def listen(edge, offset, lost):
        at = round((3 + offset + (edge == "end") * len(speech) / RATE) * BLOCKS_A_SECOND)
        blocks = [
            Block(sound[number * size : (number + 1) * size].tobytes(), lost * (number == at))
            for number in range(len(sound) // size)
        ]
        device = SimpleNamespace(rate=RATE, channels=1)
        microphone = SimpleNamespace(device=device, blocks=lambda _: blocks, has_sounded=False)
        capture = Capture(microphone, lambda utterance: utterance, Pace(after_answer=1.8))
        list(capture)
        return capture.result

    return listen


@pytest.mark.parametrize("dropout", [("start", 0.7, 0.02), ("start", -0.5, 0.6), ("end", 0.5, 0.6)])
def test_an_answer_that_may_have_lost_a_word_is_asked_again(hear, dropout):
    utterance = hear(*dropout)
    assert assess(utterance) == Unusable(Doubt.DROPOUT)
    assert look_over(utterance).advice == ("dropout",)


@pytest.mark.parametrize("dropout", [("start", -2, 5), ("start", -0.5, 0.02), ("end", 0.5, 0.02)])
def test_a_glitch_outside_the_answer_is_overlooked(hear, dropout):
    assert not isinstance(assess(hear(*dropout)), Unusable)
