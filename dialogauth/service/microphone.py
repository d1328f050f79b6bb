"""Capturing one answer, and judging it during its trailing silence."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from dialogauth.audio.microphone import Microphone as Microphone
from dialogauth.audio.microphone import MicrophoneList
from dialogauth.audio.sound_process import Launch as Launch
from dialogauth.domain.enrolment import Reading
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Seconds
from dialogauth.domain.questions import Ask, Challenge, Kind, Prompt
from dialogauth.domain.sound import Activity, Fault, SoundFault, Status

if TYPE_CHECKING:
    from dialogauth.audio.endpoint import Endpointer
    from dialogauth.audio.utterance import Utterance
    from dialogauth.service.conversation import Hearing

Result = TypeVar("Result")
Judge: TypeAlias = Callable[["Utterance"], Result]

_HEAD_START: Seconds = 0.16
"""The silence after which judging starts, in the hope that the answer is over."""
_LOOK_BACK: Seconds = 0.2
"""Hands-free, sound from just before listening began is kept, for those quick to start."""
_LOOKS_MUTED: Seconds = 2
_STRAY_KEYS: Seconds = 2
_DIGITAL_SILENCE = 1e-4
_SHORTEST_WORD: Seconds = 0.15
_PAUSE_BETWEEN_WORDS: Seconds = 1


@dataclass(frozen=True)
class Pace:
    """How much silence ends a recording."""

    after_answer: Seconds = 0.75
    mid_answer: Seconds = 1.8
    """While what was said so far is no whole answer."""
    before_speech: Seconds = 10
    longest: Seconds = 25


@dataclass(frozen=True)
class _Dropout:
    at: Seconds
    lost: Seconds

    def spoils(self, endpointer: "Endpointer") -> bool:
        """A long gap may have swallowed the first or last word, so it counts from further off."""
        reach = _PAUSE_BETWEEN_WORDS if self.lost >= _SHORTEST_WORD else _SHORTEST_WORD
        return (
            endpointer.start is None
            or endpointer.start - reach <= self.at <= endpointer.end + reach
        )


def pace_of(prompt: Prompt | Reading) -> Pace:
    """Five digits or a colour are plainly whole; a name or a sentence may have more to come."""
    match prompt:
        case Challenge():
            return Pace(after_answer=0.4)
        case Ask(question) if question.kind is Kind.CHOICE:
            return Pace(after_answer=0.5)
        case Reading():
            return Pace(after_answer=1.3)
        case _:
            return Pace()


def is_whole(prompt: Prompt, hearing: "Hearing") -> bool:
    """The wait that follows from this must not tell a right secret from a wrong one."""
    if isinstance(prompt, Challenge):
        return hearing.verdict == MATCH
    return hearing.verdict.doubt is None


class Capture(Generic[Result]):
    """Iterate over it to record, a status for each block of sound, and then take `result`.

    `judge` may be called on several prefixes of the answer, so it must change nothing. Without a
    `pace`, only `stop` ends the recording.
    """

    def __init__(
        self,
        microphone: Microphone,
        judge: Judge[Result],
        pace: Pace | None,
        is_whole: Callable[[Result], bool] = lambda result: True,
    ) -> None:
        self._microphone, self._judge = microphone, judge
        self._pace, self._is_whole = pace, is_whole
        self._since = time.monotonic() - (_LOOK_BACK if pace else 0)
        self._heard = False
        self._stop_at: Seconds = inf
        self._dropouts: list[_Dropout] = []
        self._worker = ThreadPoolExecutor(1)
        self._judging: Future[Result] | None = None

    def stop(self) -> None:
        """End the recording now. Hands-free, a key left over from the last page does not."""
        now = time.monotonic() - self._since
        if self._heard or now > _STRAY_KEYS or self._pace is None:
            # Not at once: on a busy machine, the last word may still be waiting in the pipe.
            self._stop_at = min(now, self._stop_at)

    @property
    def result(self) -> Result:
        assert self._judging is not None
        return self._judging.result()

    def __iter__(self) -> Iterator[Status]:
        # Loaded only now that the question is on screen; the sound waits in the pipe.
        from dialogauth.audio.endpoint import Endpointer

        microphone = self._microphone
        endpointer = Endpointer(microphone.device.rate, microphone.device.channels)
        try:
            for block in microphone.blocks(self._since):
                if block.lost:
                    self._dropouts.append(_Dropout(endpointer.seconds, block.lost))
                    self._drop_judgement()
                endpointer.feed(block.frames)
                microphone.has_sounded |= endpointer.peak > _DIGITAL_SILENCE
                self._heard = endpointer.start is not None
                self._speculate(endpointer)
                if self._is_over(endpointer):
                    break
                yield Status(self._activity(endpointer), endpointer.level)
            if not microphone.has_sounded:
                raise SoundFault(Fault.MUTED)
            judging = self._start_judging(endpointer)
            while not judging.done():
                yield Status(Activity.CHECKING)
                time.sleep(0.01)
        finally:
            self._worker.shutdown(wait=False, cancel_futures=True)

    def _speculate(self, endpointer: "Endpointer") -> None:
        if self._heard and endpointer.silence >= _HEAD_START:
            self._start_judging(endpointer)
        else:
            self._drop_judgement()

    def _start_judging(self, endpointer: "Endpointer") -> Future[Result]:
        if self._judging is None:
            spoilt = any(dropout.spoils(endpointer) for dropout in self._dropouts)
            utterance = replace(endpointer.utterance(), dropout=spoilt)
            self._judging = self._worker.submit(self._judge, utterance)
        return self._judging

    def _drop_judgement(self) -> None:
        if self._judging:
            self._judging.cancel()
            self._judging = None

    def _is_over(self, endpointer: "Endpointer") -> bool:
        pace, judging = self._pace, self._judging
        stop_at = self._stop_at - sum(dropout.lost for dropout in self._dropouts)
        if endpointer.seconds >= min(stop_at, (endpointer.start or 0) + (pace or Pace()).longest):
            return True
        if pace is None:
            return False
        if not self._heard:
            return endpointer.silence >= pace.before_speech
        whole = judging is not None and judging.done() and self._is_whole(judging.result())
        return endpointer.silence >= (pace.after_answer if whole else pace.mid_answer)

    def _activity(self, endpointer: "Endpointer") -> Activity:
        if not self._heard:
            muted = endpointer.peak <= _DIGITAL_SILENCE and endpointer.seconds >= _LOOKS_MUTED
            return Activity.MUTED if muted else Activity.LISTENING
        busy = self._judging is not None and not self._judging.done()
        overdue = self._pace is not None and endpointer.silence >= self._pace.after_answer
        return Activity.CHECKING if busy and overdue else Activity.SPEECH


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


def play(utterance: "Utterance") -> Iterator[None]:
    """Play a recording for as long as this is iterated over."""
    from dialogauth.audio.playback import Playback

    with Playback() as playback:
        playback.start(utterance)
        while playback.playing:
            yield
            time.sleep(0.05)
