"""From speech to a verdict on what was said."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from dialogauth.answers.asr.transcription import Hypothesis, Transcriber
from dialogauth.answers.asr.whisper import LONGEST_WINDOW, Whisper
from dialogauth.answers.expected import Expected
from dialogauth.answers.margins import MARGINS
from dialogauth.answers.matching import syllables
from dialogauth.answers.matching.prior import Prior
from dialogauth.answers.matching.rescoring import Rescorer
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.domain.evidence import Doubt, Seconds, Verdict, unclear
from dialogauth.domain.questions import Language

_LONGEST_AT_ONCE: Seconds = 18
"""Whisper leaves out the end of a window that is nearly full."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    text: str = field(default="", repr=False)
    language: Language = "en"


class AnswerChecker:
    """May be shared between threads."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._prior = Prior(whisper)

    def hear(self, speech: Speech, expected: Expected[Any]) -> Judgement:
        """A right answer takes as long as a wrong one."""
        return self.attend(speech, constant_time=True)(expected)

    def attend(
        self, speech: Speech, *, constant_time: bool = False
    ) -> Callable[[Expected[Any]], Judgement]:
        """Transcribe once, to judge against any number of expected answers."""
        if round(speech.seconds, 1) > LONGEST_WINDOW:
            return lambda _: Judgement(unclear(Doubt.TOO_LONG))
        if speech.seconds > _LONGEST_AT_ONCE:
            return self._attend_in_halves(speech.samples)
        transcriber, hypotheses = self._transcribe(speech.samples)
        if not hypotheses:
            return lambda _: Judgement(unclear(Doubt.NO_SPEECH))
        best = hypotheses[0]
        if len(syllables.in_sound(speech.samples)) > syllables.in_text(best.text):
            # Whisper sometimes drops items from a list. Decoding each part recovers them.
            apart = " ".join(self._piece_by_piece(speech.samples, best.language))
            if syllables.says_less(best.text, apart):
                return lambda _: Judgement(unclear(Doubt.HEDGE), apart, best.language)

        def judge(expected: Expected[Any]) -> Judgement:
            check = Rescorer(expected, hypotheses, transcriber.fork(), self._prior, constant_time)
            hypothesis, verdict = check.settle()
            return Judgement(verdict, hypothesis.text, hypothesis.language)

        return judge

    def _attend_in_halves(self, samples: Samples) -> Callable[[Expected[Any]], Judgement]:
        """Speech too long for one window is judged on its transcript, with no rescoring."""
        halves = [
            best for half in syllables.halve(samples) for best in self._transcribe(half)[1][:1]
        ]
        if not halves:
            return lambda _: Judgement(unclear(Doubt.NO_SPEECH))
        text = " ".join(half.text for half in halves)
        return lambda expected: Judgement(expected.judge(text), text, halves[0].language)

    def _piece_by_piece(self, samples: Samples, language: Language) -> Iterator[str]:
        for piece in syllables.split_at_pauses(samples):
            _, hypotheses = self._transcribe(piece)
            clear = (
                each
                for each in hypotheses
                if each.language == language and each.score > MARGINS.clear
            )
            yield from (hypothesis.text for hypothesis in islice(clear, 1))

    def _transcribe(self, samples: Samples) -> tuple[Transcriber, list[Hypothesis]]:
        """Give no hypotheses where Whisper doubts that anyone spoke, and is only guessing."""
        transcriber = Transcriber(self._whisper, self._whisper.encode(samples))
        hypotheses = transcriber.hypotheses(len(samples) / RATE)
        if hypotheses and transcriber.no_speech > MARGINS.perhaps_no_speech:
            best = hypotheses[0]
            if best.score - self._prior.of(best.text, best.language) < MARGINS.faint_evidence:
                return transcriber, []
        return transcriber, hypotheses
