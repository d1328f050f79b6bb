"""Real PortAudio, recording from a virtual microphone."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import correlate

from dialogauth.audio.utterance import RATE, Utterance
from dialogauth.domain.sound import Activity, Fault, SoundFault
from dialogauth.service.listening import Expectation, Listener, Pace
from dialogauth.service.loudspeaker import Loudspeaker
from dialogauth.service.microphone import Capture, Microphone, Recording
from tests.virtual_microphone import Speaker, silence


def listen(microphone, sound, pace, judge=lambda utterance: utterance, **options):
    with Microphone() as opened:
        opened.check()
        capture = Recording(opened, Listener(judge, pace, Expectation(**options)))
        voice = microphone.start_saying(sound)
        statuses = list(capture)
        voice.kill()
        voice.wait()
    return capture.result, statuses


def likeness(recorded, spoken):
    """1 where all of what was spoken lies somewhere in the recording."""
    best = np.abs(correlate(recorded, spoken)).max()
    return best / np.linalg.norm(recorded) / np.linalg.norm(spoken)


@pytest.fixture
def speaker(shared):
    return Speaker("fsja")


@pytest.mark.parametrize("rate", [48_000, 8_000], ids=["wide band", "narrow-band headset"])
def test_a_recording_holds_the_whole_answer_across_a_pause_and_stops_itself(plug_in, speaker, rate):
    sound = np.concatenate([speaker.digits("9"), silence(0.4), speaker.digits("0")])
    utterance, statuses = listen(plug_in(rate=rate), sound, Pace())
    assert likeness(utterance.samples, sound) > 0.95
    assert statuses[0].activity is Activity.LISTENING
    assert max(status.level for status in statuses) > 0.5


def test_half_an_answer_is_waited_on_and_its_early_judgement_dropped(microphone, speaker):
    sound = np.concatenate([speaker.digits("3"), silence(1), speaker.digits("9")])
    judged = []

    def judge(utterance):
        judged.append(utterance)
        return utterance

    pace = Pace(after_answer=0.3)
    utterance, _ = listen(microphone, sound, pace, judge, is_whole=lambda heard: heard.seconds > 2)
    assert likeness(utterance.samples, sound) > 0.95 > likeness(judged[0].samples, sound)


def test_stopping_keeps_what_was_said_while_the_program_was_busy(microphone, speaker):
    sound = speaker.digits("9")
    with Microphone() as opened:
        opened.check()
        capture = Capture(opened, lambda utterance: utterance, None)
        microphone.say(sound)
        for _ in capture:
            capture.stop()
    assert likeness(capture.result.samples, sound) > 0.95


def test_endless_speech_is_cut_off(microphone, speaker):
    utterance, _ = listen(microphone, speaker.digits("12345" * 3), Pace(longest=1))
    assert utterance.seconds < 2


def test_a_muted_microphone_is_pointed_out_and_then_given_up(microphone):
    seen = set()
    with Microphone() as opened, pytest.raises(SoundFault) as raised:
        for status in Capture(opened, len, Pace(before_speech=2.2)):
            seen.add(status.activity)
    assert Activity.MUTED in seen
    assert raised.value.fault is Fault.MUTED


@pytest.mark.parametrize(
    ("blow", "fault"), [(signal.SIGKILL, Fault.LOST), (signal.SIGSTOP, Fault.FROZEN)]
)
def test_a_sound_server_that_fails_mid_answer_is_named_quietly(microphone, capfd, blow, fault):
    with Microphone() as opened, pytest.raises(SoundFault) as raised:
        for _ in Capture(opened, len, None):
            microphone.server.send_signal(blow)
    assert raised.value.fault is fault
    assert capfd.readouterr().err == ""


def test_a_microphone_that_was_chosen_and_unplugged_is_not_replaced_by_another(microphone):
    with Microphone("USB Headset") as opened, pytest.raises(SoundFault) as raised:
        opened.check()
    assert raised.value.fault is Fault.NOT_FOUND


@pytest.mark.parametrize("reply", ["nonsense", '{"name": "x", "rate": 1, "channels": 99999}'])
def test_a_child_that_describes_an_impossible_device_is_refused(reply):
    def launch(_, **options):
        return subprocess.Popen([sys.executable, "-c", f"print(); print({reply!r})"], **options)

    with Microphone(launch=launch) as opened, pytest.raises(SoundFault) as raised:
        opened.check()
    assert raised.value.fault is Fault.CANNOT_OPEN


def test_playback_reaches_the_loudspeaker_to_its_end(microphone, speaker):
    sound = speaker.digits("5")
    with microphone.overhear() as loudspeaker:
        first = loudspeaker.stdout.read(4)
        list(Loudspeaker().play(Utterance(sound)))
        loudspeaker.terminate()
        heard = np.frombuffer(first + loudspeaker.stdout.read(), np.float32)
    assert len(heard) > RATE // 2
    assert likeness(heard, sound) > 0.95
