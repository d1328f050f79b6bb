"""Joining the two views of an answer: what Whisper wrote, and how well given texts fit the sound.

The claim is settled first, without the secret, so that being asked again shows nothing. Only then
is it tried against the enrolled answer, with the same work whether it is right or wrong. Whatever
else Whisper would write is always a rival: that is "none of these".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dialogauth.answers.expected import Expected
from dialogauth.answers.hearing.likeness import (
    could_garble,
    holds,
    on_trial,
    one_tone_off,
)
from dialogauth.answers.hearing.prior import Prior
from dialogauth.answers.hearing.rewording import with_answer, with_options
from dialogauth.answers.hearing.syllables import UNIT, says_less
from dialogauth.answers.hearing.transcription import Budget, Nats, Reading, Transcriber, total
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
_RESCUE_TOKENS, _PRIOR_TOKENS = 12, 8
"""Scored for any answer; a longer transcript gets more."""
_CLEAR: Nats = -3.5
_EACH_FURTHER_WORD: Nats = -0.5


@dataclass(frozen=True)
class Check:
    expected: Expected[Any]
    readings: Sequence[Reading]
    """The best first."""
    transcriber: Transcriber
    prior: Prior
    constant_time: bool

    def settle(self) -> tuple[Reading, Verdict]:
        expected, parser, best = self.expected, self.expected.parser, self.readings[0]
        claim, is_open = best, self._names_nothing(best)
        if is_open:
            claim = self._second_look()
        doubt = parser.doubt(claim.text)
        if is_open and parser.options(claim.language):
            # Each listed answer has had its turn, and an unlisted one must have been clear.
            doubt = doubt or (Doubt.NO_ANSWER if claim is best and not is_clear(best) else None)
            return claim, doubt or expected.matches(claim.text) | expected.matches(best.text)
        if doubt and not expected.on_screen:
            return claim, doubt
        right = expected.matches(claim.text)
        hopeful = self._may_be_misheard(claim) and not right
        rescued = self._rescue(claim) if hopeful or self._is_padded else None
        if hopeful and rescued:
            return rescued, True
        return claim, right or doubt or False

    @property
    def _is_padded(self) -> bool:
        return self.constant_time and not self.expected.on_screen

    def _names_nothing(self, reading: Reading) -> bool:
        parser = self.expected.parser
        claims = parser.claims(reading.text)
        literal = parser.kind is Kind.TEXT and not parser.doubt(reading.text)
        return claims.plain and not claims.named and not literal

    def _second_look(self) -> Reading:
        """Look for a claim among the other readings, and among all that the question allows."""
        parser, best = self.expected.parser, self.readings[0]
        floor = best.score - _SECOND_LOOK[parser.kind]
        options = (
            (text, language)
            for language, heard in self._transcripts()
            for forms in parser.options(language)
            for text in with_options(heard, forms)
        )
        others = [*self.readings, *self.transcriber.force(options, floor)]
        claims = (
            reading
            for reading in sorted(others, key=lambda reading: -reading.score)
            if reading.score > floor
            and not self._names_nothing(reading)
            and not says_less(reading.text, best.text)
        )
        leads = {
            claim: _lead(claim.score, self.prior.of(claim.text, claim.language), best)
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
        """The enrolled answer, if the sound fits it nearly as well as it fits the claim.

        Its two passes of the network have sizes that the transcript alone sets.
        """
        floor = claim.score - _LEEWAY[self.expected.kind]
        forms = {
            (text, language): form
            for language, heard in self._transcripts()
            for text, form in with_answer(heard, self.expected.spoken(language))
        }
        length = self.transcriber.count_tokens(claim)
        budget = Budget(_RESCUE_TOKENS + 2 * length, self._is_padded)
        tried = (*self.transcriber.force(forms, floor - _NEGLIGIBLE, budget), *self.readings)
        distinct = {(reading.text, reading.language): reading for reading in tried}.values()
        right = [
            each
            for each in distinct
            if self._is_right(each) and not says_less(each.text, claim.text)
        ]
        best = max(right, key=lambda reading: reading.score, default=claim)
        form = forms.get((best.text, best.language), best.text)
        if self.expected.kind is Kind.TEXT:
            form = on_trial(claim.text, form)
        score = total(right)
        if score <= floor and not self._is_padded:
            return None
        prior = self.prior.of(form, best.language, Budget(_PRIOR_TOKENS + length, self._is_padded))
        return best if score > floor and _lead(score, prior, claim) > 0 else None

    def _is_right(self, reading: Reading) -> bool:
        if self.expected.kind is Kind.TEXT and one_tone_off(reading.text, self.expected.text):
            return True
        return self.expected.matches(reading.text)

    def _transcripts(self) -> Iterator[tuple[Language, str]]:
        """The best text in each language, which is empty where there is none."""
        for language in LANGUAGES:
            own = (reading.text for reading in self.readings if reading.language == language)
            yield language, next(own, "")


def is_clear(reading: Reading) -> bool:
    """Whether Whisper was sure of it, for its length."""
    return reading.score > _CLEAR + _EACH_FURTHER_WORD * (len(UNIT.findall(reading.text)) - 1)


def _lead(score: Nats, prior: Nats, rival: Reading) -> Nats:
    """How far past halfway the sound has lifted a text, from its prior towards its rival.

    Whisper favours common words, so a mumble scores well as "one", and a rare name scores
    badly however clearly it is said.
    """
    return score - (prior + rival.score) / 2
