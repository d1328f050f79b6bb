"""Whisper's language-model prior: the score of a text given only silence."""

import numpy as np

from dialogauth.answers.asr.transcription import Budget, Transcriber, total
from dialogauth.answers.asr.whisper import Whisper
from dialogauth.answers.margins import Nats
from dialogauth.answers.matching.rewording import spellings
from dialogauth.audio.utterance import RATE
from dialogauth.domain.questions import Language


class Prior:
    def __init__(self, whisper: Whisper, *, one_word: bool = False) -> None:
        silence = whisper.encode(np.zeros(RATE // 5, np.float32))
        self._silence = Transcriber(whisper, silence, one_word=one_word)

    def of(self, text: str, language: Language, budget: Budget | None = None) -> Nats:
        """The score of a text over silence: about -8 for "one", and -30 for a short sentence.

        It is 0, the most that it could be, for a text that the budget does not reach.
        """
        texts = ((way, language) for way in spellings(text.rstrip(".。!?")))
        ways = self._silence.fork().force(texts, budget=budget)
        return total(ways) - self._silence.languages[language] if ways else 0.0
