"""A live microphone, at whatever rate and width the device gives."""

import subprocess
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, NamedTuple

import msgspec

from dialogauth.audio.portaudio import BLOCKS_A_SECOND, HEADER
from dialogauth.audio.sound_process import ChildReply, Launch, SoundProcess
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import HIGHEST_RATE, LOWEST_RATE


class Device(ChildReply):
    name: str
    rate: Annotated[int, msgspec.Meta(ge=LOWEST_RATE, le=HIGHEST_RATE)]
    channels: Annotated[int, msgspec.Meta(ge=1, le=2)]


class Block(NamedTuple):
    frames: bytes
    """Interleaved float32."""
    lost: Seconds
    """About how much sound is missing just before it; zero if none is."""


class Microphone(SoundProcess):
    """Starts to open at once, and does not wait for the device until it is asked about it."""

    def __init__(self, name: str | None = None, launch: Launch = subprocess.Popen) -> None:
        super().__init__("record", name or "", launch=launch)
        self.has_sounded = False
        """Whether it has ever given anything but zeros."""
        self._last: tuple[float, int] | None = None

    @cached_property
    def device(self) -> Device:
        return self._reply(Device)

    def blocks(self, since: float) -> Iterator[Block]:
        """Give sound for ever, from a moment on the monotonic clock."""
        size = 4 * self.device.channels * (self.device.rate // BLOCKS_A_SECOND)
        while True:
            block = self._read(HEADER.size + size)
            stamp, number = HEADER.unpack_from(block)
            last_stamp, last_number = self._last or (stamp, -1)
            self._last = stamp, number
            if stamp >= since:
                elapsed = max(stamp - max(last_stamp, since), 1 / BLOCKS_A_SECOND)
                yield Block(block[HEADER.size :], 0 if number == last_number + 1 else elapsed)

    def check(self) -> None:
        """Raise `SoundFault` unless the device has opened and gives sound."""
        next(self.blocks(since=0))


class _Names(ChildReply):
    names: list[str]


class MicrophoneList(SoundProcess):
    def __init__(self) -> None:
        super().__init__("list")

    def names(self) -> list[str]:
        return self._reply(_Names).names
