"""What Whisper expects to write before it has heard anything."""

import numpy as np

from dialogauth.answers.hearing.rewording import spellings
from dialogauth.answers.hearing.transcription import Nats, Transcriber, total
from dialogauth.answers.hearing.whisper import Whisper
from dialogauth.audio.utterance import RATE
from dialogauth.domain.questions import Language


class Prior:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._silence = whisper.encode(np.zeros(RATE // 5, np.float32))
        self.of("Ready", "en")  # The first pass through a network is the slowest.

    def of(self, text: str, language: Language) -> Nats:
        """The score of a text over silence: about -8 for "one", and -30 for a short sentence."""
        transcriber = Transcriber(self._whisper, self._silence)
        ways = transcriber.force((way, language) for way in spellings(text.rstrip(".。!?")))
        return total(ways) - transcriber.languages[language]
