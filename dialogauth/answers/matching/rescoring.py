"""Rescoring: combining Whisper's hypotheses with the forced-decoding scores of given texts.

The speaker's answer is chosen first, without the secret, so that being asked again reveals nothing.
Only then is the enrolled answer scored against it, with the same work whether it is right or wrong.
Whisper's own hypotheses always compete, and stand for "none of these".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dialogauth.answers.asr.transcription import Budget, Hypothesis, total
from dialogauth.answers.expected import Expected
from dialogauth.answers.margins import MARGINS, Nats
from dialogauth.answers.matching.recognition import Recognition, clarity
from dialogauth.answers.matching.rewording import with_answer, with_options
from dialogauth.answers.matching.similarity import (
    could_garble,
    disputed_part,
    holds,
    is_chinese_phrase,
    nearly_the_phrase,
    same_shape,
    with_a_for_eight,
)
from dialogauth.answers.matching.syllables import says_less
from dialogauth.domain.evidence import MATCH, Doubt, Verdict, unclear
from dialogauth.domain.questions import LANGUAGES, Kind, Language


@dataclass(frozen=True)
class Rescorer:
    expected: Expected[Any]
    heard: Recognition
    constant_time: bool

    def settle(self) -> tuple[Hypothesis, Verdict]:
        expected, parser, best = self.expected, self.expected.parser, self.heard.hypotheses[0]
        chosen, is_open = best, self._names_nothing(best)
        if is_open:
            chosen = self._second_look()
        doubt = Doubt.TOO_NOISY if self._is_drowned(chosen) else parser.doubt(chosen.text)
        if is_open and parser.options(chosen.language):
            # Every listed answer has been scored; an unlisted one needs a confident hypothesis.
            doubt = doubt or (Doubt.NO_ANSWER if chosen is best and clarity(best) <= 0 else None)
            right = expected.matches(chosen.text) | expected.matches(best.text)
            return chosen, Verdict.of(right=right, doubt=doubt)
        if doubt and not expected.on_screen:
            return chosen, unclear(doubt)
        right = expected.matches(chosen.text)
        hopeful = self._may_be_misheard(chosen) and not right
        rescued = self._rescue(chosen) if hopeful or self._is_padded else None
        if hopeful and rescued:
            return rescued, MATCH
        if right and doubt is Doubt.TOO_NOISY:
            return chosen, MATCH  # Only an answer on the screen gets here, so nothing leaks.
        return chosen, Verdict.of(right=right, doubt=doubt)

    @property
    def _is_padded(self) -> bool:
        return self.constant_time and not self.expected.on_screen

    def _is_drowned(self, chosen: Hypothesis) -> bool:
        """Whether the sound is poor, and the transcript too unsure to call the answer wrong."""
        parser = self.expected.parser
        # Rescoring can mend one garbled answer, but not what reads as a denial or a list.
        mendable = parser.claims(chosen.text).plain and not parser.doubt(chosen.text)
        # An answer on the screen is still rescored after a doubt, so asking again costs it nothing.
        least = MARGINS.garbled if mendable and not self.expected.on_screen else MARGINS.unsure
        return self.heard.poor_sound and clarity(chosen) < least

    def _names_nothing(self, hypothesis: Hypothesis) -> bool:
        parser = self.expected.parser
        claims = parser.claims(hypothesis.text)
        literal = parser.kind is Kind.TEXT and not parser.doubt(hypothesis.text)
        return claims.plain and not claims.named and not literal

    def _second_look(self) -> Hypothesis:
        """Look for an answer among the other hypotheses, and in the question's vocabulary."""
        parser, best = self.expected.parser, self.heard.hypotheses[0]
        floor = best.score - MARGINS.second_look[parser.kind]
        options = (
            (text, language)
            for language, heard in self._transcripts()
            for forms in parser.options(language)
            for text in with_options(heard, forms)
        )
        others = [*self.heard.hypotheses, *self.heard.transcriber.force(options, floor)]
        claims = (
            hypothesis
            for hypothesis in sorted(others, key=lambda hypothesis: -hypothesis.score)
            if hypothesis.score > floor
            and not self._names_nothing(hypothesis)
            and not says_less(hypothesis.text, best.text)
        )
        margins = {
            chosen: margin(chosen.score, self.heard.prior.of(chosen.text, chosen.language), best)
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
        leeway, rise = self._allowance(chosen)
        floor = max(chosen.score, self.heard.set_aside) - leeway
        forms = {
            (text, language): form
            for language, heard in self._transcripts()
            for text, form in with_answer(heard, self.expected.spoken(language))
        }
        length = self.heard.transcriber.count_tokens(chosen)
        budget = Budget(MARGINS.rescue_tokens + 2 * length, self._is_padded)
        tried = (
            *self.heard.transcriber.force(forms, floor - MARGINS.negligible, budget),
            *self.heard.hypotheses,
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
        prior = self.heard.prior.of(
            form, best.language, Budget(MARGINS.prior_tokens + length, self._is_padded)
        )
        blurred = self.heard.transcriber.one_word and self.expected.kind is Kind.TEXT
        if blurred and score - prior < MARGINS.word_evidence:
            return None
        return best if score > floor and margin(score, prior, chosen, rise) > 0 else None

    def _allowance(self, chosen: Hypothesis) -> tuple[Nats, float]:
        kind, wanted = self.expected.kind, self.expected.text
        if kind is Kind.TEXT and is_chinese_phrase(wanted, long=True):
            return MARGINS.phrase_leeway, MARGINS.long_phrase_rise
        if kind is Kind.TEXT and is_chinese_phrase(wanted) and self.heard.poor_sound:
            return MARGINS.phrase_leeway, MARGINS.phrase_rise
        if kind is Kind.DIGITS and same_shape(self.expected.claims(chosen.text).sole, wanted):
            return MARGINS.other_digits, MARGINS.rise
        return MARGINS.leeway[kind], MARGINS.rise

    def _is_right(self, hypothesis: Hypothesis) -> bool:
        expected, text = self.expected, hypothesis.text
        forms = expected.spoken("yue") if expected.kind is Kind.TEXT else ()
        lettered = (
            with_a_for_eight(text)
            if expected.kind is Kind.DIGITS and "A" in expected.text.upper()
            else ()
        )
        nearly = any(nearly_the_phrase(text, form) for form in forms)
        return nearly or any(map(expected.matches, [text, *lettered]))

    def _transcripts(self) -> Iterator[tuple[Language, str]]:
        """The best text in each language, which is empty where there is none."""
        for language in LANGUAGES:
            own = (
                hypothesis.text
                for hypothesis in self.heard.hypotheses
                if hypothesis.language == language
            )
            yield language, next(own, "")


def margin(score: Nats, prior: Nats, rival: Hypothesis, rise: float = MARGINS.rise) -> Nats:
    """How far a text's score is above a point part of the way from its prior to its rival's.

    Whisper favours common words, so a mumble scores well as "one", and a rare name scores badly
    however clearly it is said.
    """
    return score - prior - rise * (rival.score - prior)
