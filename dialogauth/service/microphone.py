"""Recording one answer from a microphone, and finding microphones."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Generic

from dialogauth.audio.microphone import Microphone as Microphone
from dialogauth.audio.microphone import MicrophoneList
from dialogauth.audio.sound_process import Launch as Launch
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import Activity, Fault, SoundFault, Status
from dialogauth.service.listening import Judge, Listener, Result
from dialogauth.service.listening import Pace as Pace

_LOOK_BACK: Seconds = 0.2
"""Hands-free, sound from just before listening began is kept, for those quick to start."""
_STRAY_KEYS: Seconds = 2


class Recording(Generic[Result]):
    """Iterate over it to feed a listener, a status for each block, and then take `result`."""

    def __init__(self, microphone: Microphone, listener: Listener[Result]) -> None:
        self._microphone, self._listener = microphone, listener
        self._since = time.monotonic() - (_LOOK_BACK if listener.pace else 0)

    def stop(self) -> None:
        """End the recording now. Hands-free, a key left over from the last page does not."""
        now = time.monotonic() - self._since
        if self._listener.heard or now > _STRAY_KEYS or self._listener.pace is None:
            # Not at once: on a busy machine, the last word may still be waiting in the pipe.
            self._listener.stop(now)

    @property
    def result(self) -> Result:
        return self._listener.result

    def __iter__(self) -> Iterator[Status]:
        # Loaded only now that the question is on screen; the sound waits in the pipe.
        import numpy as np

        microphone, listener, device = self._microphone, self._listener, self._microphone.device
        try:
            for block in microphone.blocks(self._since):
                if block.lost:
                    listener.lose(block.lost)
                frames = np.frombuffer(block.frames, np.float32).reshape(-1, device.channels)
                frames = np.nan_to_num(frames).clip(-1, 1)
                yield from _checking(listener.follow(frames, device.rate))
                microphone.has_sounded |= listener.sounded
                if listener.over:
                    break
                yield listener.status
            if not microphone.has_sounded:
                raise SoundFault(Fault.MUTED)
            yield from _checking([listener.judgement()])
        finally:
            listener.close()


class Capture(Recording[Result]):
    """A recording of any speech, whole or not."""

    def __init__(self, microphone: Microphone, judge: Judge[Result], pace: Pace | None) -> None:
        super().__init__(microphone, Listener(judge, pace))


def _checking(judgements: Iterable[Future[Result]]) -> Iterator[Status]:
    for judgement in judgements:
        while not judgement.done():
            yield Status(Activity.CHECKING)
            time.sleep(0.01)


def microphone_names() -> list[str]:
    with MicrophoneList() as microphones:
        return microphones.names()


def match_microphone(wanted: str) -> str:
    """Find a microphone by its whole name, or by a part that only it has."""
    names = microphone_names()
    matches = [name for name in names if wanted.casefold() in name.casefold()]
    if wanted not in names and len(matches) != 1:
        raise BadInput(f"{wanted!r} does not name one microphone. There are: {names}.")
    return wanted if wanted in names else matches[0]
