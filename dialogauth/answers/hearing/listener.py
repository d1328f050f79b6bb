"""From speech to a verdict on what was said."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from dialogauth.answers.expected import Expected
from dialogauth.answers.hearing import syllables
from dialogauth.answers.hearing.check import Check
from dialogauth.answers.hearing.prior import Prior
from dialogauth.answers.hearing.transcription import Nats, Reading, Transcriber
from dialogauth.answers.hearing.whisper import LONGEST_WINDOW, Whisper
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.domain.evidence import Doubt, Seconds, Verdict
from dialogauth.domain.questions import Language

_LONGEST_AT_ONCE: Seconds = 18
_PERHAPS_NO_SPEECH = 0.6
_FAINT_EVIDENCE: Nats = 3.0
_CLEAR: Nats = -3.5
"""A word said alone scores above this, and a piece cut out of a phrase seldom does."""


@dataclass(frozen=True)
class Heard:
    verdict: Verdict
    text: str = field(default="", repr=False)
    language: Language = "en"


class Listener:
    """May be shared between threads."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._prior = Prior(whisper)

    def hear(self, speech: Speech, expected: Expected[Any]) -> Heard:
        """A right answer takes as long as a wrong one."""
        return self.attend(speech, constant_time=True)(expected)

    def attend(
        self, speech: Speech, *, constant_time: bool = False
    ) -> Callable[[Expected[Any]], Heard]:
        """Transcribe once, to judge against any number of expected answers."""
        if round(speech.seconds, 1) > LONGEST_WINDOW:
            return lambda _: Heard(Doubt.TOO_LONG)
        if speech.seconds > _LONGEST_AT_ONCE:
            return self._attend_in_halves(speech.samples)
        transcriber, readings = self._transcribe(speech.samples)
        if not readings:
            return lambda _: Heard(Doubt.NO_SPEECH)
        best = readings[0]
        if len(syllables.in_sound(speech.samples)) > syllables.in_text(best.text):
            # Whisper sometimes drops items from a list. Heard one by one, they come back.
            apart = " ".join(self._piece_by_piece(speech.samples, best.language))
            if syllables.says_less(best.text, apart):
                return lambda _: Heard(Doubt.HEDGE, apart, best.language)

        def judge(expected: Expected[Any]) -> Heard:
            check = Check(expected, readings, transcriber.fork(), self._prior, constant_time)
            reading, verdict = check.settle()
            return Heard(verdict, reading.text, reading.language)

        return judge

    def _attend_in_halves(self, samples: Samples) -> Callable[[Expected[Any]], Heard]:
        """Whisper leaves out the end of a full window. So long a story is judged on its text."""
        halves = [
            best for half in syllables.halve(samples) for best in self._transcribe(half)[1][:1]
        ]
        if not halves:
            return lambda _: Heard(Doubt.NO_SPEECH)
        text = " ".join(half.text for half in halves)
        return lambda expected: Heard(expected.judge(text), text, halves[0].language)

    def _piece_by_piece(self, samples: Samples, language: Language) -> Iterator[str]:
        for piece in syllables.split_at_pauses(samples):
            _, readings = self._transcribe(piece)
            clear = (each for each in readings if each.language == language and each.score > _CLEAR)
            yield from (reading.text for reading in islice(clear, 1))

    def _transcribe(self, samples: Samples) -> tuple[Transcriber, list[Reading]]:
        """Give no readings where Whisper doubts that anyone spoke, and is only guessing."""
        transcriber = Transcriber(self._whisper, self._whisper.encode(samples))
        readings = transcriber.readings(len(samples) / RATE)
        if readings and transcriber.no_speech > _PERHAPS_NO_SPEECH:
            best = readings[0]
            if best.score - self._prior.of(best.text, best.language) < _FAINT_EVIDENCE:
                return transcriber, []
        return transcriber, readings
