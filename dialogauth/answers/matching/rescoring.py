"""Rescoring: combining Whisper's hypotheses with the forced-decoding scores of given texts.

The speaker's answer is chosen first, without the secret, so that being asked again reveals nothing.
Only then is the enrolled answer scored against it, with the same work whether it is right or wrong.
Whisper's own hypotheses always compete, and stand for "none of these".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dialogauth.answers.asr.transcription import Budget, Hypothesis, Transcriber, total
from dialogauth.answers.expected import Expected
from dialogauth.answers.margins import MARGINS, Nats
from dialogauth.answers.matching.prior import Prior
from dialogauth.answers.matching.rewording import with_answer, with_options
from dialogauth.answers.matching.similarity import (
    could_garble,
    holds,
    disputed_part,
    one_tone_off,
)
from dialogauth.answers.matching.syllables import UNIT, says_less
from dialogauth.domain.evidence import MATCH, Doubt, Verdict, unclear
from dialogauth.domain.questions import LANGUAGES, Kind, Language


@dataclass(frozen=True)
class Rescorer:
    expected: Expected[Any]
    hypotheses: Sequence[Hypothesis]
    """The best first."""
    transcriber: Transcriber
    prior: Prior
    constant_time: bool

    def settle(self) -> tuple[Hypothesis, Verdict]:
        expected, parser, best = self.expected, self.expected.parser, self.hypotheses[0]
        chosen, is_open = best, self._names_nothing(best)
        if is_open:
            chosen = self._second_look()
        doubt = parser.doubt(chosen.text)
        if is_open and parser.options(chosen.language):
            # Every listed answer has been scored; an unlisted one needs a confident hypothesis.
            doubt = doubt or (Doubt.NO_ANSWER if chosen is best and not is_clear(best) else None)
            right = expected.matches(chosen.text) | expected.matches(best.text)
            return chosen, Verdict.of(right=right, doubt=doubt)
        if doubt and not expected.on_screen:
            return chosen, unclear(doubt)
        right = expected.matches(chosen.text)
        hopeful = self._may_be_misheard(chosen) and not right
        rescued = self._rescue(chosen) if hopeful or self._is_padded else None
        if hopeful and rescued:
            return rescued, MATCH
        return chosen, Verdict.of(right=right, doubt=doubt)

    @property
    def _is_padded(self) -> bool:
        return self.constant_time and not self.expected.on_screen

    def _names_nothing(self, hypothesis: Hypothesis) -> bool:
        parser = self.expected.parser
        claims = parser.claims(hypothesis.text)
        literal = parser.kind is Kind.TEXT and not parser.doubt(hypothesis.text)
        return claims.plain and not claims.named and not literal

    def _second_look(self) -> Hypothesis:
        """Look for an answer among the other hypotheses, and in the question's vocabulary."""
        parser, best = self.expected.parser, self.hypotheses[0]
        floor = best.score - MARGINS.second_look[parser.kind]
        options = (
            (text, language)
            for language, heard in self._transcripts()
            for forms in parser.options(language)
            for text in with_options(heard, forms)
        )
        others = [*self.hypotheses, *self.transcriber.force(options, floor)]
        claims = (
            hypothesis
            for hypothesis in sorted(others, key=lambda hypothesis: -hypothesis.score)
            if hypothesis.score > floor
            and not self._names_nothing(hypothesis)
            and not says_less(hypothesis.text, best.text)
        )
        margins = {
            chosen: _margin(chosen.score, self.prior.of(chosen.text, chosen.language), best)
            for chosen in islice(claims, MARGINS.second_look_claims)
        }
        margins[best] = 0
        return max(margins, key=margins.__getitem__)

    def _may_be_misheard(self, chosen: Hypothesis) -> bool:
        """Rescoring never overrules a list, a denial, a correction or a hedge."""
        forms = self.expected.spoken(chosen.language)
        if any(holds(chosen.text, form) for form in forms):
            return False  # The answer was recognised, but the words around it made it wrong.
        if self.expected.claims(chosen.text).plain:
            return True
        in_many_words = self.expected.kind in (Kind.TEXT, Kind.DIGITS)
        return in_many_words and could_garble(chosen.text, forms[0])

    def _rescue(self, chosen: Hypothesis) -> Hypothesis | None:
        """The enrolled answer, if it scores nearly as well as the chosen hypothesis.

        The sizes of its two decoder passes depend on the transcript alone.
        """
        floor = chosen.score - MARGINS.leeway[self.expected.kind]
        forms = {
            (text, language): form
            for language, heard in self._transcripts()
            for text, form in with_answer(heard, self.expected.spoken(language))
        }
        length = self.transcriber.count_tokens(chosen)
        budget = Budget(MARGINS.rescue_tokens + 2 * length, self._is_padded)
        tried = (
            *self.transcriber.force(forms, floor - MARGINS.negligible, budget),
            *self.hypotheses,
        )
        distinct = {
            (hypothesis.text, hypothesis.language): hypothesis for hypothesis in tried
        }.values()
        right = [
            each
            for each in distinct
            if self._is_right(each) and not says_less(each.text, chosen.text)
        ]
        best = max(right, key=lambda hypothesis: hypothesis.score, default=chosen)
        form = forms.get((best.text, best.language), best.text)
        if self.expected.kind is Kind.TEXT:
            form = disputed_part(chosen.text, form)
        score = total(right)
        if score <= floor and not self._is_padded:
            return None
        prior = self.prior.of(
            form, best.language, Budget(MARGINS.prior_tokens + length, self._is_padded)
        )
        return best if score > floor and _margin(score, prior, chosen) > 0 else None

    def _is_right(self, hypothesis: Hypothesis) -> bool:
        if self.expected.kind is Kind.TEXT and one_tone_off(hypothesis.text, self.expected.text):
            return True
        return self.expected.matches(hypothesis.text)

    def _transcripts(self) -> Iterator[tuple[Language, str]]:
        """The best text in each language, which is empty where there is none."""
        for language in LANGUAGES:
            own = (
                hypothesis.text for hypothesis in self.hypotheses if hypothesis.language == language
            )
            yield language, next(own, "")


def is_clear(hypothesis: Hypothesis) -> bool:
    """Whether Whisper was sure of it, for its length."""
    return hypothesis.score > MARGINS.clear + MARGINS.clear_per_word * (
        len(UNIT.findall(hypothesis.text)) - 1
    )


def _margin(score: Nats, prior: Nats, rival: Hypothesis) -> Nats:
    """How far a text's score is above the midpoint of its prior and its rival's score.

    Whisper favours common words, so a mumble scores well as "one", and a rare name scores badly
    however clearly it is said.
    """
    return score - (prior + rival.score) / 2
