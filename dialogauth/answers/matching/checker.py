"""From speech to a verdict on what was said."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from dialogauth.answers.asr.whisper import LONGEST_WINDOW, Whisper
from dialogauth.answers.expected import Expected
from dialogauth.answers.margins import MARGINS
from dialogauth.answers.matching import syllables
from dialogauth.answers.matching.recognition import Recogniser
from dialogauth.answers.matching.rescoring import Rescorer
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import Samples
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
        self._recogniser = Recogniser(whisper)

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
        recognition = self._recogniser.recognise(speech)
        if not recognition.hypotheses:
            return lambda _: Judgement(unclear(Doubt.NO_SPEECH))
        best = recognition.hypotheses[0]
        if len(syllables.in_sound(speech.samples)) > syllables.in_text(best.text):
            # Whisper sometimes drops items from a list. Decoding each part recovers them.
            apart = " ".join(self._piece_by_piece(speech.samples, best.language))
            if syllables.says_less(best.text, apart):
                return lambda _: Judgement(unclear(Doubt.HEDGE), apart, best.language)

        def judge(expected: Expected[Any]) -> Judgement:
            own = replace(recognition, transcriber=recognition.transcriber.fork())
            hypothesis, verdict = Rescorer(expected, own, constant_time).settle()
            return Judgement(verdict, hypothesis.text, hypothesis.language)

        return judge

    def _attend_in_halves(self, samples: Samples) -> Callable[[Expected[Any]], Judgement]:
        """Speech too long for one window is judged on its transcript, with no rescoring."""
        heard = map(self._recogniser.transcribe, syllables.halve(samples))
        halves = [best for half in heard for best in half[:1]]
        if not halves:
            return lambda _: Judgement(unclear(Doubt.NO_SPEECH))
        text = " ".join(half.text for half in halves)
        return lambda expected: Judgement(expected.judge(text), text, halves[0].language)

    def _piece_by_piece(self, samples: Samples, language: Language) -> Iterator[str]:
        for piece in syllables.split_at_pauses(samples):
            clear = (
                each
                for each in self._recogniser.transcribe(piece)
                if each.language == language and each.score > MARGINS.clear
            )
            yield from (hypothesis.text for hypothesis in islice(clear, 1))
