"""The only code that touches PortAudio, run as a program of its own by `sound_process`.

A frozen sound server hangs PortAudio for good, and a lost one makes it print over the screen.
A child can be killed and silenced, and under PAM it alone runs as the user. It imports nothing
from the package and no numpy, so it is recording before its parent has drawn a screen.

It writes an empty line once it runs, then one line of JSON, and then any sound.
"""

import json
import os
import re
import struct
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from queue import Empty, Queue
from typing import Any

HEADER = struct.Struct("dQ")
"""Leads each block of float32 frames: when it was recorded, on the monotonic clock, and its number.

The numbers skip wherever sound was lost.
"""
BLOCKS_A_SECOND = 50
_BACKLOG = 30 * BLOCKS_A_SECOND
_TAIL = 0.3
"""Seconds of silence after playback, since a stream loses its end when it stops."""
_ALSA_ADDRESS = re.compile(r"\((?:plug)?hw:\d+,(\d+)\)$")


def _send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _reply(**fields: object) -> None:
    _send(json.dumps(fields).encode() + b"\n")


def _lasting_name(name: str) -> str:
    """Drop ALSA's card number, which follows the order of plugging in."""
    return _ALSA_ADDRESS.sub(r"(device \1)", name)


def _microphones(sounddevice: Any) -> dict[str, Any]:
    devices = [device for device in sounddevice.query_devices() if device["max_input_channels"]]
    names = [_lasting_name(device["name"]) for device in devices]
    microphones = {}
    for at, (name, device) in enumerate(zip(names, devices, strict=True)):
        # With their count in the name, one of two alike never stands in for the other.
        alike, place = names.count(name), names[: at + 1].count(name)
        microphones[name if alike == 1 else f"{name}, {place} of {alike}"] = device
    return microphones


def _find(microphones: dict[str, Any], saved: str) -> str | None:
    """Settings may also hold PortAudio's own name, with a card number that has since changed."""
    exact = (name for name, device in microphones.items() if device["name"] == saved)
    name = next(exact, _lasting_name(saved))
    return name if name in microphones else None


def _list(sounddevice: Any) -> None:
    _reply(names=list(_microphones(sounddevice)))


def _record(sounddevice: Any, saved: str = "") -> None:
    microphones = _microphones(sounddevice)
    if not microphones and not saved:
        return _reply(fault="no-microphone")
    if saved:
        name = _find(microphones, saved)
    else:
        default = sounddevice.query_devices(kind="input")
        name = next(name for name, device in microphones.items() if device == default)
    if name is None:
        return _reply(fault="not-found")
    device = microphones[name]
    rate = int(device["default_samplerate"])
    blocks: Queue[bytes] = Queue()
    numbers = count()

    def keep(frames: Any, _count: int, _time: object, status: Any) -> None:
        # An input underflow is a hole too: PortAudio fills it with zeros.
        if status.input_overflow or status.input_underflow:
            next(numbers)
        if blocks.qsize() > _BACKLOG:
            with suppress(Empty):
                blocks.get_nowait()
        blocks.put(HEADER.pack(time.monotonic(), next(numbers)) + bytes(frames))

    # Two, for the microphone may be in either socket. PortAudio drops any that a device adds.
    channels = min(2, device["max_input_channels"])
    stream = sounddevice.RawInputStream(
        samplerate=rate,
        blocksize=rate // BLOCKS_A_SECOND,
        device=device["index"],
        channels=channels,
        dtype="float32",
        callback=keep,
        finished_callback=lambda: blocks.put(b""),
    )
    stream.start()
    _reply(name=name, rate=rate, channels=channels)
    for block in iter(blocks.get, b""):
        _send(block)
    return None


def _play(sounddevice: Any) -> None:
    stream = sounddevice.RawOutputStream(channels=1, dtype="float32")
    _reply(rate=int(stream.samplerate))
    sound = sys.stdin.buffer.read()
    stream.start()
    stream.write(sound + bytes(4 * int(_TAIL * stream.samplerate)))


def _die_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _main(job: str, *arguments: str) -> None:
    _send(b"\n")
    if job != "play":
        threading.Thread(target=_die_with_parent).start()
    try:
        import sounddevice
    except OSError:
        return _reply(fault="no-portaudio")
    try:
        if job == "list":
            _list(sounddevice)
        elif job == "record":
            _record(sounddevice, *arguments)
        else:
            _play(sounddevice)
    except sounddevice.PortAudioError:
        _reply(fault="cannot-open")
    return None


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:])
    finally:
        # An orderly exit would wait for the sound server.
        os._exit(0)
