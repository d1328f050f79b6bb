"""A live microphone, at whatever rate and width the device gives."""

import subprocess
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

import msgspec

from dialogauth.audio.portaudio import BLOCKS_A_SECOND, STAMP
from dialogauth.audio.sound_process import Launch, Reply, SoundProcess


class Device(Reply):
    name: str
    rate: Annotated[int, msgspec.Meta(ge=4_000, le=768_000)]
    channels: Annotated[int, msgspec.Meta(ge=1, le=2)]


class Microphone(SoundProcess):
    """Starts to open at once, and does not wait for the device until it is asked about it."""

    def __init__(self, name: str | None = None, launch: Launch = subprocess.Popen) -> None:
        super().__init__("record", name or "", launch=launch)
        self.has_sounded = False
        """Whether it has ever given anything but zeros."""

    @cached_property
    def device(self) -> Device:
        return self._reply(Device)

    def blocks(self, since: float) -> Iterator[bytes]:
        """Give float32 frames for ever, from a moment on the monotonic clock."""
        size = 4 * self.device.channels * (self.device.rate // BLOCKS_A_SECOND)
        while True:
            block = self._read(STAMP.size + size)
            if STAMP.unpack_from(block)[0] >= since:
                yield block[STAMP.size :]

    def check(self) -> None:
        """Raise `SoundFault` unless the device has opened and gives sound."""
        next(self.blocks(since=0))


class _Names(Reply):
    names: list[str]


class MicrophoneList(SoundProcess):
    def __init__(self) -> None:
        super().__init__("list")

    def names(self) -> list[str]:
        return self._reply(_Names).names
