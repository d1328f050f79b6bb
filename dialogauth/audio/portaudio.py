"""The only code that touches PortAudio, run as a program of its own by `sound_process`.

A frozen sound server hangs PortAudio for good, and a lost one makes it print over the screen.
A child can be killed and silenced, and under PAM it alone runs as the user. It imports nothing
from the package and no numpy, so it is recording before its parent has drawn a screen.

It writes an empty line once it runs, then one line of JSON, and then any sound.
"""

import json
import os
import struct
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, Queue
from typing import Any

STAMP = struct.Struct("d")
"""Leads each block of float32 frames: when it was recorded, on the monotonic clock."""
BLOCKS_A_SECOND = 50
_BACKLOG = 30 * BLOCKS_A_SECOND
_TAIL = 0.3
"""Seconds of silence after playback, since a stream loses its end when it stops."""


def _send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _reply(**fields: object) -> None:
    _send(json.dumps(fields).encode() + b"\n")


def _microphones(sounddevice: Any) -> dict[str, Any]:
    devices = reversed(sounddevice.query_devices())
    return {device["name"]: device for device in devices if device["max_input_channels"]}


def _list(sounddevice: Any) -> None:
    _reply(names=list(reversed(_microphones(sounddevice))))


def _record(sounddevice: Any, name: str = "") -> None:
    microphones = _microphones(sounddevice)
    if not microphones or (name and name not in microphones):
        return _reply(fault="not-found" if name else "no-microphone")
    device = microphones[name] if name else sounddevice.query_devices(kind="input")
    rate = int(device["default_samplerate"])
    blocks: Queue[bytes] = Queue()

    def keep(frames: Any, *_: object) -> None:
        if blocks.qsize() > _BACKLOG:
            with suppress(Empty):
                blocks.get_nowait()
        blocks.put(STAMP.pack(time.monotonic()) + bytes(frames))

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
    _reply(name=device["name"], rate=rate, channels=channels)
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
