"""The pages that enrolling and editing share: typing an answer, and saying it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from dialogauth.domain.enrolment import Advice, Reading, Say
from dialogauth.domain.errors import AmbiguousAnswer, BadInput
from dialogauth.domain.questions import Ask, Question
from dialogauth.service.enrolment.sitting import Sitting
from dialogauth.service.enrolment.takes import Take
from dialogauth.service.listening import pace_of
from dialogauth.ui.flows.speaking import Booth, prompt_page, unhurried
from dialogauth.ui.front import Page, Progress, Typed, ask


class SittingPages:
    def __init__(self, booth: Booth, title: str) -> None:
        self._booth, self._front, self._messages = booth, booth.front, booth.front.messages
        self._title = title
        self._hidden = False
        self._tolerated: set[Advice] = set()
        self.notice = ""
        """Shown once, on the next page."""

    def take_notice(self) -> str:
        notice, self.notice = self.notice, ""
        return notice

    def type_answer(
        self,
        page: Page,
        question: Question,
        enter: Callable[[str], None],
        choices: Mapping[str, str],
    ) -> str | None:
        """Ask until `enter` takes an answer, or give the one of the `choices` that is made."""
        messages = self._messages
        while True:
            shown = replace(
                page,
                headings=tuple(question.text[language] for language in messages.both_languages),
                detail=page.detail or messages(f"typing.{question.kind}"),
                notice=self.take_notice(),
                entry="hidden" if self._hidden else "shown",
                menu={**choices, **messages.labels("typing", "show" if self._hidden else "hide")},
            )
            match ask(self._front, shown):
                case Typed(text):
                    self.notice = self._enter(text, enter)
                    if not self.notice:
                        return None
                case "show" | "hide":
                    self._hidden = not self._hidden
                case choice:
                    return choice

    def pick(self, questions: Iterable[Question]) -> str:
        messages = self._messages
        menu = {
            question.id: question.text[messages.language]
            + messages("typing.colleagues-know") * question.colleagues_know
            for question in questions
        }
        return str(
            ask(self._front, Page(self._title, (messages("typing.pick-heading"),), menu=menu))
        )

    def say(self, sitting: Sitting, step: Say, *others: str) -> str | None:
        """Record until a take is kept, or give the one of the `others` that is chosen instead."""
        messages, prompt, given_up = self._messages, step.prompt, sitting.given_up
        match prompt:
            case Ask(at_length=at_length):
                manner = "long" if at_length else "short"
            case _:
                manner, others = "reading" if isinstance(prompt, Reading) else "each-digit", ()
        page = replace(
            prompt_page(self._title, prompt, [step.language]),
            detail=messages(f"say.{manner}", language=messages(f"say.{step.language}")),
            notice=self.take_notice(),
            progress=self.progress(sitting),
        )
        while True:
            take = self._booth.take(page, unhurried(pace_of(prompt)), sitting.review)
            reply = self._review(page, take, isinstance(prompt, Ask), others)
            if reply in others:
                return reply
            if reply != "again":
                break
        sitting.keep(take, confirmed=reply == "confirm")
        if sitting.given_up != given_up:
            self.notice = messages("say.given-up")
        elif take.wording and (reply == "confirm" or not _is_same_question(sitting, step)):
            self.notice = messages("say.learned")
        return None

    def progress(self, sitting: Sitting) -> Progress:
        kept, left = sitting.takes
        label = self._messages("enrol.progress", seconds=sitting.seconds, left=left)
        return Progress(kept / max(1, kept + left), label)

    def _review(self, page: Page, take: Take, is_answer: bool, others: tuple[str, ...]) -> str:
        """A clean take moves on by itself, as does one whose faults have been put up with."""
        if take.usable and self._tolerated.issuperset(take.advice):
            return "keep"
        if is_answer and Advice.NOT_RECOGNISED in take.advice:
            # With typing hidden, the wording is not shown, so it cannot be confirmed.
            choices = ["say-again", *["confirm"] * bool(take.wording and not self._hidden)]
        else:
            choices = ["again", *["keep-anyway"] * take.usable]
        reply = str(self._booth.review(page, take, *choices, *others, reveal=not self._hidden))
        if reply == "keep-anyway":
            self._tolerated |= set(take.advice) - {Advice.NOT_RECOGNISED}
        return reply

    def _enter(self, text: str, enter: Callable[[str], None]) -> str:
        """Give what is wrong with a typed answer, if anything is."""
        try:
            enter(text)
        except AmbiguousAnswer as error:
            menu = {reading: reading for reading in error.readings}
            page = Page(self._title, (self._messages("typing.ambiguous"),), menu=menu)
            return self._enter(str(ask(self._front, page)), enter)
        except BadInput as error:
            # The message may quote the answer, and is in English.
            plain = self._hidden or self._messages.language != "en"
            return self._messages("typing.unusable") if plain else str(error)
        return ""


def _is_same_question(sitting: Sitting, before: Say) -> bool:
    match sitting.step, before:
        case Say(Ask(question), language), Say(Ask(earlier), earlier_language):
            return (question, language) == (earlier, earlier_language)
    return False
