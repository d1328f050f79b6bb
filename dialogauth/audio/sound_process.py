"""The parent's end of the `portaudio` program. No read from it waits long, and none trusts it."""

import os
import select
import subprocess
import sys
from collections.abc import Callable
from typing import Self, TypeVar

import msgspec

from dialogauth.audio import portaudio
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import Fault, SoundFault

Launch = Callable[..., "subprocess.Popen[bytes]"]
"""Starts the child, as `subprocess.Popen` does. PAM's changes user first."""

_TO_START: Seconds = 20
_TO_ANSWER: Seconds = 2.5
"""A Bluetooth headset takes up to two seconds to switch to recording."""
_LONGEST_REPLY = 65_536


class ChildReply(msgspec.Struct, kw_only=True):
    fault: Fault | None = None


Shape = TypeVar("Shape", bound=ChildReply)


class SoundProcess:
    def __init__(self, *job: str, launch: Launch = subprocess.Popen) -> None:
        self._child = launch(
            [sys.executable, "-P", portaudio.__file__, *job],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._child:
            self._child.kill()

    def _reply(self, shape: type[Shape]) -> Shape:
        self._read(1, _TO_START)
        line = b""
        while not line.endswith(b"\n") and len(line) < _LONGEST_REPLY:
            line += self._read(1)
        try:
            if fault := msgspec.json.decode(line, type=ChildReply).fault:
                raise SoundFault(fault)
            return msgspec.json.decode(line, type=shape)
        except msgspec.DecodeError:
            raise SoundFault(Fault.CANNOT_OPEN) from None

    def _read(self, size: int, patience: Seconds = _TO_ANSWER) -> bytes:
        data = b""
        while len(data) < size:
            if not select.select([self._output], [], [], patience)[0]:
                raise SoundFault(Fault.FROZEN)
            if not (piece := os.read(self._output.fileno(), size - len(data))):
                raise SoundFault(Fault.LOST)
            data += piece
        return data
