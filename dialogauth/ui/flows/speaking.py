"""Showing a prompt and recording its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from dialogauth.domain.enrolment import Reading
from dialogauth.domain.questions import Ask, Challenge, Language, Prompt
from dialogauth.domain.sound import Activity, SoundFault
from dialogauth.service.listening import Expectation, Judge, Listener, Pace
from dialogauth.service.microphone import Microphone, Recording
from dialogauth.ui.front import ENTER, Page, Reply, ask
from dialogauth.ui.voice import SpeakingFront

if TYPE_CHECKING:
    from dialogauth.service.enrolment.takes import Take

Result = TypeVar("Result")

_UNHURRIED = 1.0
"""Seconds. A recording that is to be kept is given longer to end than an answer at a login."""
_MOST_SHOWN = 100
"""Characters of a transcript, so that the choices stay on the screen."""


class Interrupted(Exception):
    """One of the page's own keys was pressed in place of an answer."""

    def __init__(self, key: Reply) -> None:
        self.key = key


def prompt_page(title: str, prompt: Prompt | Reading, languages: Sequence[Language]) -> Page:
    page = Page(title, tuple(map(prompt.wording, languages)))
    match prompt:
        case Challenge(digits) if digits:
            return replace(page, digits=digits)
        case Challenge():
            return replace(page, words=tuple("    ".join(prompt.words(each)) for each in languages))
        case Ask(question):
            return replace(page, recording=question.recordings.get(languages[0]))
    return page


def unhurried(pace: Pace) -> Pace:
    return replace(pace, after_answer=max(_UNHURRIED, pace.after_answer))


@dataclass(frozen=True)
class Booth:
    """A front end with a microphone."""

    front: SpeakingFront
    microphone: Microphone
    push_to_talk: bool

    def listen(
        self, page: Page, listener: Listener[Result], meanwhile: Callable[[], None] = lambda: None
    ) -> Result:
        front, manual = self.front, self.push_to_talk
        keys = {
            ENTER: front.messages("keys.start-stop" if manual else "keys.finished"),
            **page.keys,
        }
        front.show(replace(page, keys=keys, meter=Activity.READY if manual else Activity.LISTENING))
        if manual:
            _is_enter(front.wait())
            front.beep()
        listener.allow(front.reading_time)
        recording = Recording(self.microphone, listener)
        for status in recording:
            front.show_status(status)
            meanwhile()
            if _is_enter(front.poll()):
                recording.stop()
        return recording.result

    def take(self, page: Page, pace: Pace, judge: "Judge[Take]") -> "Take":
        expected: Expectation[Take] = Expectation(is_whole=lambda take: not take.advice)
        return self.listen(page, Listener(judge, None if self.push_to_talk else pace, expected))

    def review(self, page: Page, take: "Take", *choices: str, reveal: bool = False) -> Reply:
        """Give advice on a take and offer to play it back, until one of the choices is made."""
        messages = self.front.messages
        advice = [messages(f"advice.{advice}") for advice in take.advice]
        verdict = replace(
            page,
            tone="neutral" if advice else "good",
            digits="",
            words=(),
            detail="" if advice else messages("review.clear", seconds=take.seconds),
            notice="\n".join(advice),
            menu=messages.labels("review", choices[0], "listen", *choices[1:]),
        )
        if advice and reveal and take.heard:
            verdict = replace(
                verdict,
                detail=messages("review.heard", text=(take.wording or take.heard)[:_MOST_SHOWN]),
            )
        while (reply := ask(self.front, verdict)) == "listen":
            try:
                self._play(page, take)
            except SoundFault:
                verdict = replace(verdict, notice=messages("review.no-playback"))
        return reply

    def record(self, page: Page, pace: Pace, judge: "Judge[Take]") -> "Take":
        """Record until a take is kept."""
        while True:
            take = self.take(page, unhurried(pace), judge)
            choices = ("again", "keep-anyway") if take.advice else ("keep", "again")
            if self.review(page, take, *choices[: 1 + take.usable]) != "again":
                return take

    def _play(self, page: Page, take: "Take") -> None:
        keys = {ENTER: self.front.messages("keys.stop")}
        self.front.show(replace(page, detail="", notice="", keys=keys, meter=Activity.PLAYING))
        for _ in self.front.loudspeaker.play(take.utterance):
            if self.front.poll():
                break


def _is_enter(reply: Reply | None) -> bool:
    if reply is not None and reply != ENTER:
        raise Interrupted(reply)
    return reply == ENTER
