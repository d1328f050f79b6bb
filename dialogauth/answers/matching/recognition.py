"""From sound to Whisper's hypotheses, with more help where the sound is poor."""

from dataclasses import dataclass

import numpy as np

from dialogauth.answers.asr.transcription import Hypothesis, Transcriber
from dialogauth.answers.asr.whisper import Whisper
from dialogauth.answers.margins import MARGINS, Nats
from dialogauth.answers.matching.prior import Prior
from dialogauth.answers.matching.syllables import UNIT, in_text
from dialogauth.audio.enhancement import dereverberate, equalise
from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import RATE, Samples


@dataclass(frozen=True)
class Recognition:
    """What Whisper made of one recording, knowing nothing of the answer."""

    hypotheses: list[Hypothesis]
    """The best first. None where Whisper doubts that anyone spoke, and is only guessing."""
    transcriber: Transcriber
    prior: Prior
    """Under the same prompt as the hypotheses."""
    poor_sound: bool
    set_aside: Nats
    """The score of any English that gave way to Cantonese. It still stands for "none of these"."""


class Recogniser:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._priors = {one_word: Prior(whisper, one_word=one_word) for one_word in (False, True)}

    def recognise(self, speech: Speech) -> Recognition:
        samples = speech.samples
        if enhanced := speech.snr < MARGINS.good_snr:
            samples = samples if speech.with_faint_parts is None else speech.with_faint_parts
        seconds = len(samples) / RATE
        encoded = self._whisper.encode(_enhance(samples) if enhanced else samples)
        transcriber = Transcriber(self._whisper, encoded, one_word=seconds <= MARGINS.single_word)
        hypotheses = transcriber.hypotheses(seconds)
        set_aside = -np.inf
        if (
            enhanced
            and _may_be_cantonese(hypotheses, transcriber)
            and (cantonese := transcriber.hypotheses(seconds, only="yue"))
        ):
            hypotheses, set_aside = cantonese, hypotheses[0].score
        return Recognition(
            self._screen(hypotheses, transcriber),
            transcriber,
            self._priors[transcriber.one_word],
            poor_sound=speech.snr < MARGINS.poor_snr,
            set_aside=set_aside,
        )

    def transcribe(self, samples: Samples) -> list[Hypothesis]:
        """The hypotheses for part of a recording, as it is."""
        transcriber = Transcriber(self._whisper, self._whisper.encode(samples))
        return self._screen(transcriber.hypotheses(len(samples) / RATE), transcriber)

    def _screen(self, hypotheses: list[Hypothesis], transcriber: Transcriber) -> list[Hypothesis]:
        prior = self._priors[transcriber.one_word]
        imagined = any(
            _is_noise(best, transcriber) or _is_guess(best, transcriber, prior)
            for best in hypotheses[:1]
        )
        return [] if imagined else hypotheses


def clarity(hypothesis: Hypothesis) -> Nats:
    """Above zero where Whisper was sure of it, for its length."""
    further_words = len(UNIT.findall(hypothesis.text)) - 1
    return hypothesis.score - MARGINS.clear - MARGINS.clear_per_word * further_words


def _enhance(samples: Samples) -> Samples:
    enhanced = equalise(dereverberate(samples), MARGINS.equalisation)
    return np.pad(enhanced, (int(MARGINS.lead_in * RATE), 0))


def _may_be_cantonese(hypotheses: list[Hypothesis], transcriber: Transcriber) -> bool:
    """Blurred Cantonese costs more tokens than English nonsense, and so loses to it."""
    return (
        not transcriber.one_word
        and any(best.language == "en" and clarity(best) < 0 for best in hypotheses[:1])
        and transcriber.languages["yue"] > MARGINS.perhaps_cantonese
    )


def _is_noise(best: Hypothesis, transcriber: Transcriber) -> bool:
    """Whisper may not write a caption, so it spells out a bark or a sneeze."""
    if transcriber.not_words > MARGINS.likely_noise:
        return clarity(best) < MARGINS.beyond_doubt
    short = in_text(best.text) <= MARGINS.cry_syllables
    suspect = short or transcriber.no_speech > MARGINS.perhaps_no_speech
    return transcriber.not_words > MARGINS.perhaps_noise and suspect and clarity(best) < 0


def _is_guess(best: Hypothesis, transcriber: Transcriber, prior: Prior) -> bool:
    return (
        transcriber.no_speech > MARGINS.perhaps_no_speech
        and best.score - prior.of(best.text, best.language) < MARGINS.faint_evidence
    )
