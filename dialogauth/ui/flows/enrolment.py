"""An enrolment, from consent to the recovery codes and a practice login."""

from contextlib import suppress
from dataclasses import replace

from dialogauth.domain.enrolment import (
    AskConsent,
    ChooseLanguages,
    Finished,
    Reading,
    Say,
    TypeAnswer,
)
from dialogauth.domain.errors import AmbiguousAnswer, BadInput, Locked, Unavailable
from dialogauth.domain.questions import LANGUAGES, Ask, Language, Question
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.enrolment import Enrolment
from dialogauth.service.listening import pace_of
from dialogauth.service.scripts.format import ScriptWriter
from dialogauth.service.scripts.record import save_enrolment
from dialogauth.service.takes import Take
from dialogauth.ui.flows.login import converse
from dialogauth.ui.flows.speaking import Booth, prompt_page
from dialogauth.ui.front import Cancelled, Expired, Page, Progress, Reply, Typed, ask
from dialogauth.ui.guard import word_error

_LANGUAGES: dict[Reply, tuple[Language, ...]] = {"en": ("en",), "yue": ("yue",), "both": LANGUAGES}


class EnrolmentFlow:
    def __init__(self, booth: Booth, authenticator: Authenticator, enrolment: Enrolment) -> None:
        self._booth, self._front, self._messages = booth, booth.front, booth.front.messages
        self._authenticator, self._enrolment = authenticator, enrolment
        self._title = self._messages("enrol.title", user=enrolment.user)
        self._hidden = False

    def run(self, script: ScriptWriter | None = None) -> None:
        enrolment = self._enrolment
        self._introduce()
        while not isinstance(step := enrolment.step, Finished):
            match step:
                case AskConsent():
                    self._ask_consent()
                case ChooseLanguages():
                    self._choose_languages()
                case TypeAnswer():
                    self._type_answer(step)
                case Say():
                    self._say(step)
        self._front.show(Page(self._title, (self._messages("enrol.finishing"),)))
        if script:
            save_enrolment(enrolment, script)
        codes = enrolment.finish()
        # The profile is stored, so leaving from here on is no failure.
        with suppress(Cancelled):
            self._show_codes(codes)
            self._practise()

    def _page(self, name: str, *menu: str) -> Page:
        messages, user = self._messages, self._enrolment.user
        return Page(
            self._title,
            (messages(f"{name}.heading", user=user),),
            detail=messages(f"{name}.detail", user=user),
            menu=messages.labels(name, *menu),
        )

    def _introduce(self) -> None:
        if self._enrolment.resumed:
            page = replace(self._page("resume", "resume", "restart"), progress=self._progress())
            if ask(self._front, page) == "restart":
                self._enrolment.start_again()
        elif self._enrolment.adding:
            ask(self._front, self._page("add", "start"))

    def _ask_consent(self) -> None:
        if ask(self._front, self._page("consent", "agree", "decline")) != "agree":
            raise Cancelled
        self._enrolment.consent()

    def _choose_languages(self) -> None:
        page = self._page("languages", *self._messages.both_languages, "both")
        self._enrolment.choose_languages(_LANGUAGES[ask(self._front, page)])

    def _type_answer(self, step: TypeAnswer) -> None:
        messages, problem = self._messages, ""
        while self._enrolment.step == step:
            page = Page(
                messages(
                    "typing.title", title=self._title, number=step.answered + 1, of=step.wanted
                ),
                tuple(step.question.text[language] for language in messages.both_languages),
                detail=messages(f"typing.{step.question.kind}"),
                notice=problem,
                entry="hidden" if self._hidden else "shown",
                menu=messages.labels("typing", "skip", "pick", "show" if self._hidden else "hide"),
                progress=self._progress(),
            )
            match ask(self._front, page):
                case Typed(text):
                    problem = self._enter(text)
                case "skip":
                    return self._enrolment.skip()
                case "pick":
                    return self._pick((*step.others, step.question))
                case _:
                    self._hidden, problem = not self._hidden, ""
        return None

    def _enter(self, text: str) -> str:
        """Give what is wrong with a typed answer, if anything is."""
        try:
            self._enrolment.type_answer(text)
        except AmbiguousAnswer as error:
            menu = {reading: reading for reading in error.readings}
            page = Page(self._title, (self._messages("typing.ambiguous"),), menu=menu)
            return self._enter(str(ask(self._front, page)))
        except BadInput as error:
            # The message quotes the answer, and is in English.
            plain = self._hidden or self._messages.language != "en"
            return self._messages("typing.unusable") if plain else str(error)
        return ""

    def _pick(self, questions: tuple[Question, ...]) -> None:
        menu = {question.id: question.text[self._messages.language] for question in questions}
        page = Page(self._title, (self._messages("typing.pick-heading"),), menu=menu)
        self._enrolment.pick(str(ask(self._front, page)))

    def _say(self, step: Say) -> None:
        messages, prompt = self._messages, step.prompt
        match prompt:
            case Ask(at_length=at_length):
                manner = "long" if at_length else "short"
            case _:
                manner = "reading" if isinstance(prompt, Reading) else "each-digit"
        page = replace(
            prompt_page(self._title, prompt, [step.language]),
            detail=messages(f"say.{manner}", language=messages(f"say.{step.language}")),
            progress=self._progress(),
        )
        others = ("retype", "another") if isinstance(prompt, Ask) else ()
        review = self._enrolment.review
        match (
            self._booth.record(page, pace_of(prompt), review, *others, reveal=not self._hidden),
            prompt,
        ):
            case Take() as take, _:
                self._enrolment.keep(take)
            case "retype", Ask(question):
                self._enrolment.pick(question.id)
            case _:
                self._enrolment.skip()

    def _progress(self) -> Progress:
        kept, left = self._enrolment.takes
        label = self._messages("enrol.progress", seconds=self._enrolment.seconds, left=left)
        return Progress(kept / max(1, kept + left), label)

    def _show_codes(self, codes: list[str]) -> None:
        if codes:
            ask(self._front, replace(self._page("codes", "saved"), codes=tuple(codes)))

    def _practise(self) -> None:
        user = self._enrolment.user
        page = replace(self._page("practice", "try", "finish"), tone="good")
        while ask(self._front, page) == "try":
            try:
                accepted, verdict = converse(self._booth, self._authenticator, user, "practice")
            except (Expired, Locked, Unavailable) as error:
                page = replace(page, notice=word_error(self._messages, error))
                continue
            choices = ("finish", "try") if accepted else ("try", "finish")
            menu = self._messages.labels("practice", *choices)
            page = replace(verdict, menu=menu)
