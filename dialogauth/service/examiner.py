"""The models, loaded and set to one person's profile."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from dialogauth.answers.bank import Bank
from dialogauth.answers.expected import Expected
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Doubt, Hindrance, Verdict, unclear
from dialogauth.domain.profile import Profile
from dialogauth.domain.questions import Ask, Prompt, Request

if TYPE_CHECKING:
    from dialogauth.answers.matching.checker import AnswerChecker
    from dialogauth.audio.utterance import Utterance
    from dialogauth.voice.engine import Engine, Observation


@dataclass(frozen=True, repr=False)
class Analysis:
    """One recording's answer verdict and voice observation."""

    verdict: Verdict
    text: str = ""
    voice: "Observation | None" = None
    literal_match: bool = False
    """As in `Evidence`."""
    request: Request | None = None


@cache
def _warm_libraries() -> Any:
    """Give the controller of their thread pools."""
    from threadpoolctl import ThreadpoolController

    from dialogauth.answers.parsing.requests import request_in

    # The dictionaries take most of a second to load, which would delay only some answers.
    request_in("Xyzzy 一")
    return ThreadpoolController()


class Examiner:
    def __init__(
        self,
        profile: Profile,
        expect: Callable[[str], Expected[Any]],
        bank: Bank,
        engine: "Engine",
        checker: "AnswerChecker",
    ) -> None:
        """`expect` reads the answer to a question. A resumed login needs only one."""
        from dialogauth.voice.engine import Voiceprint

        self._expect, self._bank, self._engine, self._checker = cache(expect), bank, engine, checker
        self._profile, self._pools = profile, _warm_libraries()
        self._voiceprint = Voiceprint.from_bytes(profile.voiceprint)

    def warm_up(self) -> None:
        for question_id in self._profile.secrets:
            with suppress(BadInput):  # That question is no longer asked.
                self._expect(question_id)

    def analyse(self, utterance: "Utterance", prompt: Prompt) -> Analysis:
        from dialogauth.audio.overlap import has_second_speaker
        from dialogauth.audio.quality import Unusable, assess

        speech = assess(utterance)
        if isinstance(speech, Unusable):
            return Analysis(unclear(speech.reason))
        if isinstance(prompt, Ask):
            expected = self._expect(prompt.question.id)
        else:
            expected = self._bank.expect_challenge(prompt)
        # Idle BLAS threads spin, and would take cores from the recogniser.
        with self._pools.limit(limits=1), ThreadPoolExecutor(1) as beside:
            voice = beside.submit(self._engine.observe, speech, in_parts=expected.on_screen)
            heard = self._checker.hear(speech, expected)
            # A recording of the owner, played with a reading, would lend it the voice.
            if expected.on_screen and heard.verdict == MATCH and has_second_speaker(speech.samples):
                return Analysis(unclear(Doubt.TALKED_OVER), heard.text, voice.result())
            literal = expected.always_doubted and expected.matches(heard.text)
            return Analysis(heard.verdict, heard.text, voice.result(), literal, heard.request)

    def llr(self, answers: "Sequence[Observation]") -> float:
        with self._pools.limit(limits=1):
            return float(self._engine.score([self._voiceprint], answers)[0])

    def borrowed(self, answer: "Observation") -> float:
        with self._pools.limit(limits=1):
            return float(self._engine.borrowed([self._voiceprint], answer)[0])

    def hindrance(self, answers: "Sequence[Observation]") -> Hindrance | None:
        from dialogauth.voice.acoustics import hindrance
        from dialogauth.voice.engine import Observation

        return hindrance(self._voiceprint.vectors, Observation.pool(answers).vectors)
