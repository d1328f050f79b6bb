"""An enrolment, from consent to a practice login and the recovery codes."""

from contextlib import suppress
from dataclasses import replace

from dialogauth.domain.enrolment import (
    AskConsent,
    ChooseLanguages,
    Finished,
    Say,
    TypeAnswer,
)
from dialogauth.domain.evidence import Hindrance
from dialogauth.domain.questions import LANGUAGES, Ask, Language
from dialogauth.service.enrolment.enrolling import Enrolment, diagnose
from dialogauth.service.scripts.format import ScriptWriter
from dialogauth.service.scripts.record import save_enrolment
from dialogauth.ui.flows.login import talk
from dialogauth.ui.flows.sitting import SittingPages
from dialogauth.ui.flows.speaking import Booth
from dialogauth.ui.front import Cancelled, Page, Reply, ask

_LANGUAGES: dict[Reply, tuple[Language, ...]] = {"en": ("en",), "yue": ("yue",), "both": LANGUAGES}


class EnrolmentFlow:
    def __init__(self, booth: Booth, enrolment: Enrolment) -> None:
        self._booth, self._front, self._messages = booth, booth.front, booth.front.messages
        self._enrolment = enrolment
        self._title = self._messages("enrol.title", user=enrolment.user)
        self._pages = SittingPages(booth, self._title)
        self._last_page = self._page("done")

    def run(self, script: ScriptWriter | None = None) -> None:
        enrolment = self._enrolment
        self._front.aloud |= bool(enrolment.resumed and enrolment.speak)
        self._introduce()
        self._gather()
        while self._practice_needs_a_cure():
            self._gather()
        self._front.show(Page(self._title, (self._messages("enrol.finishing"),)))
        if script:
            save_enrolment(enrolment, script)
        codes = enrolment.finish()
        # The profile is stored, so leaving from here on is no failure.
        with suppress(Cancelled):
            if codes:
                self._show_codes(codes)
            self._front.conclude(self._last_page)

    def _gather(self) -> None:
        while not isinstance(step := self._enrolment.step, Finished):
            match step:
                case TypeAnswer() | Say() if self._enrolment.speak is None:
                    self._offer_speech()
                case AskConsent():
                    self._ask_consent()
                case ChooseLanguages():
                    self._choose_languages()
                case TypeAnswer():
                    self._type_answer(step)
                case Say():
                    self._say(step)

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
            page = replace(
                self._page("resume", "resume", "restart"),
                progress=self._pages.progress(self._enrolment),
            )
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

    def _offer_speech(self) -> None:
        """Whoever is already listening is taken to want it at a login too."""
        front = self._front
        front.aloud = front.aloud or ask(front, self._page("speak", "silent", "aloud")) == "aloud"
        self._enrolment.speak = front.aloud

    def _show_codes(self, codes: list[str]) -> None:
        """They are read aloud only on request, since others may be listening."""
        page = self._page("codes", *["read"] * self._front.aloud, "saved")
        page = replace(page, codes=tuple(codes))
        while ask(self._front, page) == "read":
            page = replace(page, codes_aloud=True)

    def _type_answer(self, step: TypeAnswer) -> None:
        enrolment, messages, pages = self._enrolment, self._messages, self._pages
        title = messages(
            "typing.title", title=self._title, number=step.answered + 1, of=step.wanted
        )
        page = Page(title, (), progress=pages.progress(enrolment))
        choices = messages.labels("typing", "skip", "pick")
        match pages.type_answer(page, step.question, enrolment.type_answer, choices):
            case "skip":
                enrolment.skip()
            case "pick":
                enrolment.pick(pages.pick((*step.others, step.question)))

    def _say(self, step: Say) -> None:
        match self._pages.say(self._enrolment, step, "retype", "another"), step.prompt:
            case "retype", Ask(question):
                self._enrolment.pick(question.id)
            case "another", _:
                self._enrolment.skip()

    def _practice_needs_a_cure(self) -> bool:
        enrolment, messages = self._enrolment, self._messages
        self._front.show(Page(self._title, (messages("practice.starting"),)))
        practice = enrolment.practise()
        talk(
            self._booth,
            practice,
            lambda number: messages("practice.title", title=self._title, number=number),
        )
        failure = diagnose(practice)
        self._last_page = replace(
            self._page("unproven" if failure else "done"), tone="neutral" if failure else "good"
        )
        if failure is None:
            return False
        if failure.unrecognised and enrolment.adding:
            self._last_page = self._page("needs-edit")
            return False
        if failure.unrecognised:
            self._pages.notice = messages("practice.answer")
        elif ask(self._front, self._voice_failure(practice.hindrance)) == "finish":
            return False
        enrolment.cure(failure)
        return True

    def _voice_failure(self, hindrance: Hindrance | None) -> Page:
        noise = self._messages("cure.noise") if hindrance is Hindrance.NOISE else ""
        return replace(self._page("practice", "more", "finish"), notice=noise)
