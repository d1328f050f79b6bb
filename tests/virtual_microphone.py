"""A private PulseAudio server that real PortAudio records from, and real voices to feed it."""

import os
import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE
from tests.support import dev_clips

_RAW = ["--raw", "--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=30"]


class VirtualMicrophone:
    """Programs started with `env` hear what is given to `say`, and exact zeros in between."""

    def __init__(self, alsa="pcm.!default { type pulse }", rate=48_000):
        # Not pytest's folder: the path of a Unix socket must be short.
        self.folder = Path(tempfile.mkdtemp())
        (self.folder / "alsa").mkdir()
        (self.folder / "alsa" / "asoundrc").write_text(alsa)
        self.env = {
            "XDG_RUNTIME_DIR": str(self.folder),
            "XDG_CONFIG_HOME": str(self.folder),
            "PULSE_SERVER": f"unix:{self.folder}/pulse/native",
            "PULSE_SOURCE": "mic.monitor",
            "PULSE_SINK": "speaker",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        }
        sink = f"module-null-sink rate={rate} channels=1 norewinds=1 sink_name="
        self.server = self.start(
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("--disable-shm=yes", "-L", "module-native-protocol-unix"),
            *("-L", f"{sink}mic", "-L", f"{sink}speaker"),
        )
        while self.start("pactl", "info").wait():
            assert self.server.poll() is None, "PulseAudio did not start"
            time.sleep(0.02)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.kill()
        self.server.wait()
        shutil.rmtree(self.folder)

    def start(self, *command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=os.environ | self.env, **quiet | options)

    def start_saying(self, samples):
        with tempfile.TemporaryFile() as sound:
            sound.write(np.asarray(samples, np.float32).tobytes())
            sound.seek(0)
            return self.start("paplay", "-d", "mic", *_RAW, stdin=sound)

    def say(self, samples):
        """Speak 16 kHz samples, and return when they have been spoken."""
        self.start_saying(samples).wait()

    def overhear(self):
        """Start a program whose output is what the loudspeaker plays."""
        return self.start("parec", "-d", "speaker.monitor", *_RAW, stdout=subprocess.PIPE)


@pytest.fixture
def plug_in(monkeypatch):
    """Make a virtual microphone that this test, and what it starts, records from."""
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio, for a virtual microphone")
    made = []

    def make(**options):
        made.append(VirtualMicrophone(**options))
        for name, value in made[-1].env.items():
            monkeypatch.setenv(name, value)
        return made[-1]

    yield make
    for each in made:
        each.__exit__()


@pytest.fixture
def microphone(plug_in):
    return plug_in()


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


class Speaker:
    """Someone from the corpus's `digits` set, who can say any digits in their own voice."""

    def __init__(self, name, role="test"):
        self.name = name
        self._takes = _single_digits(name, role)
        self._said = 0

    def digits(self, digits):
        """Join single digits. Each call uses other takes of them."""
        self._said += 1
        return np.concatenate(
            [self._takes[digit][self._said % len(self._takes[digit])] for digit in digits]
        )


@cache
def _single_digits(name, role):
    takes = {digit: [] for digit in "0123456789"}
    for row in dev_clips(set="digits", speaker=name, role=role):
        digits = row["text"].split()
        samples = read_audio(row["path"]).samples
        pieces = np.split(samples, _gaps(samples, len(digits) - 1))
        for digit, take in zip(digits, pieces, strict=True):
            takes[digit].append(take)
    return takes


def _gaps(samples, count):
    """The middles of the quietest stretches, which are the silences that join the digits."""
    step, apart = RATE // 100, 20
    power = (samples[: len(samples) // step * step].reshape(-1, step) ** 2).mean(axis=1)
    power = np.convolve(power, np.ones(5), "same")
    power[:apart] = power[-apart:] = np.inf
    gaps = []
    for _ in range(count):
        gaps.append(power.argmin())
        power[gaps[-1] - apart : gaps[-1] + apart] = np.inf
    return np.sort(gaps) * step
