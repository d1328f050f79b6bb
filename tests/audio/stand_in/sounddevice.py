"""Stands in for PortAudio in the recording child, with the sound cards that a test describes."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

_FOLDER = Path(os.environ["SOUND_CARDS"])
_CARDS = json.loads((_FOLDER / "cards.json").read_text())


class PortAudioError(Exception):
    pass


def query_devices(kind=None):
    """Each device has a rate of its own, by which a test can tell which was opened."""
    devices = [
        {
            "name": name,
            "index": at,
            "max_input_channels": 1,
            "default_samplerate": 16_000 * (at + 1),
        }
        for at, name in enumerate(_CARDS["names"])
    ]
    return devices[0] if kind else devices


class RawInputStream:
    def __init__(self, blocksize, callback, **_):
        self._frames, self._callback = blocksize, callback

    def start(self):
        """Deliver all the sound at once, as if the reader had been busy."""
        sound, size = (_FOLDER / "sound").read_bytes(), 4 * self._frames
        for number in range(len(sound) // size):
            overflow = number == _CARDS["overflow_at"]
            status = SimpleNamespace(input_overflow=overflow, input_underflow=False)
            self._callback(sound[number * size : (number + 1) * size], self._frames, None, status)
