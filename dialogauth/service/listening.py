"""Deciding when an answer in a live stream is over, and judging it during its closing silence."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from dialogauth.domain.enrolment import Reading
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.questions import Ask, Challenge, Kind, Prompt
from dialogauth.domain.sound import Activity, Status

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from dialogauth.audio.endpoint import Endpointer
    from dialogauth.audio.foreground import Decibels
    from dialogauth.audio.stream import Stream
    from dialogauth.audio.utterance import Utterance

Result = TypeVar("Result")
Judge: TypeAlias = Callable[["Utterance"], Result]

_HEAD_START: Seconds = 0.16
"""The silence after which judging starts, in the hope that the answer is over."""
_FEW_SYLLABLES = 3
_LOOKS_MUTED: Seconds = 2
_DIGITAL_SILENCE = 1e-4
_SHORTEST_WORD: Seconds = 0.15
_PAUSE_BETWEEN_WORDS: Seconds = 1
_FAINT: "Decibels" = -30
"""Relative to full scale. Fainter speech is a quiet microphone, or somebody further off."""
_LONGEST_FAINT: Seconds = 7
"""Faint speech that goes on for longer is a conversation, not an answer."""
_FURTHER_OFF: "Decibels" = 13
"""Speech this far below the speaker's last answer is somebody else's."""


@dataclass(frozen=True)
class Pace:
    """How much silence ends a recording."""

    after_answer: Seconds = 0.75
    mid_answer: Seconds = 1.9
    """While what was said so far is no whole answer, or may be somebody else's. It runs from the
    last loud sound, so it spans a pause of 1.3 s and the soft ends of the words on each side."""
    grace: Seconds = 0
    """Added to that while only a few syllables have been said."""
    before_speech: Seconds = 10
    longest: Seconds = 25
    patient: bool = False
    """Whether even clear speech is passed over, if it is no attempt at an answer."""


WAITING: Seconds = 40
"""How long someone who has asked for a moment is given."""


def pace_of(prompt: Prompt | Reading) -> Pace:
    """A challenge or a colour are plainly whole; a name or a sentence may have more to come."""
    match prompt:
        case Challenge():
            return Pace(after_answer=0.4)
        case Ask(question) if question.kind is Kind.CHOICE:
            return Pace(after_answer=0.5)
        # Only the secret could tell one group of a number from the whole of it.
        case Ask(question) if question.kind is Kind.DIGITS:
            return Pace(after_answer=inf, grace=0.25)
        case Ask(question) if question.kind is Kind.NUMBER:
            return Pace(after_answer=inf)
        case Reading():
            return Pace(after_answer=1.3)
        case _:
            return Pace()


@dataclass(frozen=True)
class Expectation(Generic[Result]):
    """What tells an answer from part of one, and from other talk. It must not know the secret."""

    is_whole: Callable[[Result], bool] = lambda result: True
    is_stray: Callable[[Result], bool] | None = None
    """Whether it is no attempt at an answer. Without this, any speech is taken in the end."""
    level: "Decibels | None" = None
    """Of the speaker's last answer."""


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


class Listener(Generic[Result]):
    """Follows a stream until `over`, and then gives `result`.

    It keeps time by the samples and waits for any judgement that it needs, so the speed of the
    stream and of the machine change nothing. `judge` may be called on several prefixes of the
    answer, so it must change nothing either. Without a `pace`, only `stop` ends the recording.
    """

    def __init__(
        self, judge: Judge[Result], pace: Pace | None, expected: Expectation[Result] | None = None
    ) -> None:
        self._judge, self.pace, self._expected = judge, pace, expected or Expectation()
        self._stop_at: Seconds = inf
        self._dropouts: list[_Dropout] = []
        self._worker = ThreadPoolExecutor(1)
        self._span: tuple[Seconds | None, Seconds] | None = None
        self._utterance: Utterance | None = None
        self._judging: Future[Result] | None = None
        self.over = False
        self.overran = False
        """Whether the speech was cut off for going on too long."""

    @property
    def result(self) -> Result:
        return self.judgement().result()

    @property
    def heard(self) -> bool:
        return self._begun and self._endpointer.start is not None

    @property
    def sounded(self) -> bool:
        """Whether the stream has held anything but zeros."""
        return self._begun and self._endpointer.peak > _DIGITAL_SILENCE

    @property
    def speech_level(self) -> "Decibels | None":
        return self._endpointer.speech_level if self.heard else None

    @property
    def status(self) -> Status:
        if not self._begun:
            return Status(Activity.LISTENING)
        muted = not self.sounded and self._endpointer.seconds >= _LOOKS_MUTED
        waiting = Activity.MUTED if muted else Activity.LISTENING
        answering = self.heard and not self._is_other_talk()
        return Status(Activity.SPEECH if answering else waiting, self._endpointer.level)

    def feed(self, samples: "ArrayLike", rate: float) -> bool:
        """Take the next block. Whatever follows the end of the answer in it is dropped."""
        for judgement in self.follow(samples, rate):
            judgement.result()
        return self.over

    def follow(self, samples: "ArrayLike", rate: float) -> Iterator[Future[Result]]:
        """`feed`, for a caller with other things to do while each judgement is waited for."""
        for step in self._stream.steps(samples, rate):
            if self.over:
                break
            self._endpointer.full_scale = self._stream.full_scale
            self._endpointer.feed(step)
            self._track()
            yield from self._decide()
        if self._utterance is not None:
            self.judgement()

    def lose(self, lost: Seconds) -> None:
        """Note that the device lost this much sound before the next block."""
        self._dropouts.append(_Dropout(self._endpointer.seconds if self._begun else 0, lost))
        self._drop_judgement()

    def allow(self, seconds: Seconds) -> None:
        """Wait this much longer for speech to begin."""
        if self.pace:
            self.pace = replace(self.pace, before_speech=self.pace.before_speech + seconds)

    def stop(self, at: Seconds) -> None:
        """End the recording at this time from its start, with whatever has been said."""
        self._stop_at = min(at, self._stop_at)

    def judgement(self) -> Future[Result]:
        if self._judging is None:
            self._judging = self._worker.submit(self._judge, self._snapshot())
        return self._judging

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    @cached_property
    def _stream(self) -> "Stream":
        # Loaded only with the first block, so that the question need not wait for numpy.
        from dialogauth.audio.stream import Stream

        return Stream()

    @cached_property
    def _endpointer(self) -> "Endpointer":
        from dialogauth.audio.endpoint import Endpointer

        return Endpointer(self._stream.rate, self._stream.channels)

    @property
    def _begun(self) -> bool:
        return self._stream.channels > 0

    def _track(self) -> None:
        """Hold what is to be judged from the moment of the head start, until more is said."""
        endpointer = self._endpointer
        span = endpointer.start, endpointer.end
        if span != self._span or not self.heard or endpointer.silence < _HEAD_START:
            self._drop_judgement()
        self._span = span
        if self.heard and endpointer.silence >= _HEAD_START and not self._is_other_talk():
            self._snapshot()

    def _snapshot(self) -> "Utterance":
        if self._utterance is None:
            spoilt = any(dropout.spoils(self._endpointer) for dropout in self._dropouts)
            self._utterance = replace(self._endpointer.utterance(), dropout=spoilt)
        return self._utterance

    def _drop_judgement(self) -> None:
        if self._judging:
            self._judging.cancel()
        self._judging = self._utterance = None

    def _decide(self) -> Iterator[Future[Result]]:
        endpointer, pace = self._endpointer, self.pace
        limits, now = pace or Pace(), endpointer.seconds
        if now >= self._stop_at - sum(dropout.lost for dropout in self._dropouts):
            self.over = True
        elif now >= min(endpointer.start or 0, limits.before_speech) + limits.longest:
            self.over, self.overran = True, self.heard
        elif pace is None:
            return
        elif not self.heard or self._is_other_talk():
            if now >= pace.before_speech:
                self._give_up()
        elif not endpointer.rising:
            yield from self._end_if_answered(pace)

    def _end_if_answered(self, pace: Pace) -> Iterator[Future[Result]]:
        endpointer, expected, faint = self._endpointer, self._expected, self._is_faint()
        grace = pace.grace if endpointer.syllables <= _FEW_SYLLABLES else 0
        paused = endpointer.pause >= pace.mid_answer + grace
        if not paused and (faint or endpointer.silence < pace.after_answer):
            return
        yield (judgement := self.judgement())
        doubtful = faint or pace.patient or not endpointer.certain
        if not paused:
            self.over = expected.is_whole(judgement.result())
        elif doubtful and expected.is_stray and expected.is_stray(judgement.result()):
            self._dismiss()
        else:
            self.over = True

    def _is_faint(self) -> bool:
        """With no earlier answer to compare it with, faint speech may be anybody's."""
        return self._expected.level is None and self._endpointer.speech_level < _FAINT

    def _is_other_talk(self) -> bool:
        endpointer, level = self._endpointer, self._expected.level
        if self.pace is None or self._expected.is_stray is None:
            return False
        if level is not None:
            return endpointer.speech_level < level - _FURTHER_OFF
        return self._is_faint() and endpointer.end - (endpointer.start or 0) > _LONGEST_FAINT

    def _dismiss(self) -> None:
        self._endpointer.dismiss()
        self._drop_judgement()

    def _give_up(self) -> None:
        """Nobody answered, so none of the noise or talk is passed on."""
        self._dismiss()
        self.over = True
