"""From speech to a verdict on what was said."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from dialogauth.answers.asr.transcription import Hypothesis
from dialogauth.answers.asr.whisper import LONGEST_WINDOW, Whisper
from dialogauth.answers.expected import Expected
from dialogauth.answers.kinds.words import ExpectedWords
from dialogauth.answers.margins import MARGINS
from dialogauth.answers.matching import syllables
from dialogauth.answers.matching.reading import judge_reading
from dialogauth.answers.matching.recognition import Recogniser
from dialogauth.answers.matching.rescoring import Rescorer
from dialogauth.answers.parsing.requests import request_in
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import Samples
from dialogauth.domain.evidence import Doubt, Seconds, Verdict, unclear
from dialogauth.domain.questions import Kind, Language, Request

_LONGEST_AT_ONCE: Seconds = 18
"""Whisper leaves out the end of a window that is nearly full."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    text: str = field(default="", repr=False)
    language: Language = "en"
    request: Request | None = None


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
        transcript = self._fullest(speech.samples, best)
        request = request_in(transcript)

        def judge(expected: Expected[Any]) -> Judgement:
            # A name or a script's challenge can be anything, "Help" included.
            if request and not (expected.kind is Kind.TEXT and expected.matches(transcript)):
                return Judgement(unclear(Doubt.NO_ANSWER), transcript, best.language, request)
            own = replace(recognition, transcriber=recognition.transcriber.fork())
            if isinstance(expected, ExpectedWords):
                verdict = judge_reading(expected, own, transcript)
                return Judgement(verdict, transcript, best.language)
            if transcript != best.text:
                return Judgement(unclear(Doubt.HEDGE), transcript, best.language)
            hypothesis, verdict = Rescorer(expected, own, constant_time).settle()
            return Judgement(verdict, hypothesis.text, hypothesis.language)

        return judge

    def _fullest(self, samples: Samples, best: Hypothesis) -> str:
        """Whisper sometimes drops items from a list. Decoding each part recovers them."""
        if len(syllables.in_sound(samples)) > syllables.in_text(best.text):
            apart = " ".join(self._piece_by_piece(samples, best.language))
            if syllables.says_less(best.text, apart):
                return apart
        return best.text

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
