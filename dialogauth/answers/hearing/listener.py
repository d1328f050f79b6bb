"""Judging an answer from its sound."""

from dataclasses import dataclass, field
from typing import Any

from dialogauth.answers.expected import Expected
from dialogauth.answers.hearing.whisper import LONGEST_WINDOW, Whisper
from dialogauth.audio.quality import Speech
from dialogauth.domain.evidence import Doubt, Verdict
from dialogauth.domain.questions import Language


@dataclass(frozen=True)
class Heard:
    verdict: Verdict
    text: str = field(repr=False)
    language: Language


class Listener:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper

    def hear(self, speech: Speech, expected: Expected[Any]) -> Heard:
        if speech.seconds > LONGEST_WINDOW:
            return Heard(Doubt.TOO_LONG, "", "en")
        whisper = self._whisper
        decoder = whisper.listen(speech.samples)
        (odds,) = decoder.after([(whisper.start,)])
        language = max(whisper.openings, key=lambda each: odds[whisper.openings[each][1]])
        opening = whisper.openings[language]
        said: tuple[int, ...] = ()
        while len(said) < 10 + 8 * speech.seconds:
            (odds,) = decoder.after([opening + said])
            token = int((odds[: whisper.end + 1] + whisper.barred).argmax())
            if token == whisper.end:
                break
            said += (token,)
        text = whisper.text(said).strip()
        return Heard(expected.judge(text), text, language)
