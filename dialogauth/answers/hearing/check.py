"""Joining the two views of an answer: what Whisper wrote, and how well given texts fit the sound.

What was claimed is settled first, without the secret, so that being asked again shows nothing.
Only then is a plain claim that seems wrong tried against the enrolled answer. Whatever else
Whisper would write is always a rival: that is "none of these".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dialogauth.answers.expected import Expected
from dialogauth.answers.hearing.likeness import (
    could_garble,
    holds,
    is_one_phrase,
    on_trial,
    one_tone_off,
)
from dialogauth.answers.hearing.prior import Prior
from dialogauth.answers.hearing.rewording import with_answer, with_options
from dialogauth.answers.hearing.syllables import says_less
from dialogauth.answers.hearing.transcription import Nats, Reading, Transcriber, total
from dialogauth.domain.evidence import Doubt, Verdict
from dialogauth.domain.questions import LANGUAGES, Kind, Language

_SECOND_LOOK: dict[Kind, Nats] = {
    Kind.CHOICE: 8.0,
    Kind.NUMBER: 8.0,
    Kind.DATE: 8.0,
    Kind.DIGITS: 8.0,
    Kind.TEXT: 1.5,
}
"""How far a claim may be behind a text that claims nothing. Any word passes for free text."""
_LEEWAY: dict[Kind, Nats] = {
    Kind.CHOICE: 2.0,
    Kind.NUMBER: 2.0,
    Kind.DATE: 3.0,
    Kind.DIGITS: 3.7,
    Kind.TEXT: 12.0,
}
"""How far the enrolled answer may be behind another claim."""
_NEGLIGIBLE: Nats = 2.0
"""A spelling that falls this much further behind adds nothing."""
_CLAIMS_WEIGHED = 4


@dataclass(frozen=True)
class Check:
    expected: Expected[Any]
    readings: Sequence[Reading]
    """The best first."""
    transcriber: Transcriber
    prior: Prior

    def settle(self) -> tuple[Reading, Verdict]:
        claim = self.readings[0]
        verdict = self._judge(claim)
        if verdict is Doubt.NO_ANSWER and self.expected.claims(claim.text).plain:
            claim = self._second_look()
            verdict = self._judge(claim)
            if self.expected.options(claim.language):
                return claim, verdict  # The enrolled answer has had its turn among them.
        open_to_rescue = verdict is False or (self.expected.on_screen and verdict is not True)
        if open_to_rescue and self._may_be_misheard(claim) and (right := self._rescue(claim)):
            return right, True
        return claim, verdict

    def _judge(self, reading: Reading) -> Verdict:
        verdict = self.expected.judge(reading.text)
        if verdict is Doubt.HEDGE and self.expected.kind is Kind.TEXT:
            # The words of one misheard phrase can look like two names.
            return False if is_one_phrase(reading.text) else verdict
        return verdict

    def _second_look(self) -> Reading:
        """Look for a claim among the other readings, and among all that the question allows."""
        best = self.readings[0]
        floor = best.score - _SECOND_LOOK[self.expected.kind]
        options = (
            (text, language)
            for language, heard in self._transcripts()
            for forms in self.expected.options(language)
            for text in with_options(heard, forms)
        )
        others = [*self.readings, *self.transcriber.force(options, floor)]
        claims = (
            reading
            for reading in sorted(others, key=lambda reading: -reading.score)
            if reading.score > floor
            and self.expected.judge(reading.text) is not Doubt.NO_ANSWER
            and not says_less(reading.text, best.text)
        )
        leads = {
            claim: self._lead(claim.score, claim.text, claim.language, best)
            for claim in islice(claims, _CLAIMS_WEIGHED)
        }
        leads[best] = 0
        return max(leads, key=leads.__getitem__)

    def _may_be_misheard(self, claim: Reading) -> bool:
        """The sound never overrules a list, a denial, a correction or a hedge."""
        forms = self.expected.spoken(claim.language)
        if any(holds(claim.text, form) for form in forms):
            return False  # It was heard well enough, and the words around it spoiled it.
        if self.expected.claims(claim.text).plain:
            return True
        in_many_words = self.expected.kind in (Kind.TEXT, Kind.DIGITS)
        return in_many_words and could_garble(claim.text, forms[0])

    def _rescue(self, claim: Reading) -> Reading | None:
        """The enrolled answer, if the sound fits it nearly as well as it fits the claim."""
        floor = claim.score - _LEEWAY[self.expected.kind]
        forms = {
            (text, language): form
            for language, heard in self._transcripts()
            for text, form in with_answer(heard, self.expected.spoken(language))
        }
        tried = (*self.transcriber.force(forms, floor - _NEGLIGIBLE), *self.readings)
        distinct = {(reading.text, reading.language): reading for reading in tried}.values()
        right = [
            each
            for each in distinct
            if self._is_right(each) and not says_less(each.text, claim.text)
        ]
        if (score := total(right)) <= floor:
            return None
        best = max(right, key=lambda reading: reading.score)
        form = forms.get((best.text, best.language), best.text)
        if self.expected.kind is Kind.TEXT:
            form = on_trial(claim.text, form)
        return best if self._lead(score, form, best.language, claim) > 0 else None

    def _is_right(self, reading: Reading) -> bool:
        if self.expected.kind is Kind.TEXT and one_tone_off(reading.text, self.expected.text):
            return True
        return self.expected.judge(reading.text) is True

    def _lead(self, score: Nats, form: str, language: Language, rival: Reading) -> Nats:
        """How far past halfway the sound has lifted a text, from its prior towards its rival.

        Whisper favours common words, so a mumble scores well as "one", and a rare name scores
        badly however clearly it is said.
        """
        return score - (self.prior.of(form, language) + rival.score) / 2

    def _transcripts(self) -> Iterator[tuple[Language, str]]:
        """The best text in each language, which is empty where there is none."""
        for language in LANGUAGES:
            own = (reading.text for reading in self.readings if reading.language == language)
            yield language, next(own, "")
