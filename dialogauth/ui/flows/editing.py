"""`dialogauth edit`: one change at a time, each stored as soon as it is whole."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dialogauth.domain.enrolment import Say
from dialogauth.domain.errors import BadInput, OtherVoice
from dialogauth.domain.questions import LANGUAGES, Question
from dialogauth.domain.sound import SoundFault
from dialogauth.service.enrolment.editing import Edit
from dialogauth.ui.flows.sitting import SittingPages
from dialogauth.ui.flows.speaking import Booth
from dialogauth.ui.front import Cancelled, Page, ask


class EditFlow:
    def __init__(self, booth: Booth, begin: Callable[[], Edit]) -> None:
        self._front, self._messages, self._begin = booth.front, booth.front.messages, begin
        self._title = self._messages("edit.title", user=begin().user)
        self._pages = SittingPages(booth, self._title)

    def run(self) -> bool:
        """Say whether anything was changed. What has been stored stays, however this ends."""
        changed = False
        with suppress(Cancelled):
            while (wish := self._ask_wish(edit := self._begin())) != "finish":
                self._change(edit, wish)
                changed |= self._say_steps(edit) and self._save(edit)
        return changed

    def _ask_wish(self, edit: Edit) -> str:
        messages = self._messages
        menu = {f"?{each.id}": each.text[messages.language] for each in edit.questions}
        wishes = ["add"] * bool(edit.unanswered) + [
            each for each in LANGUAGES if each not in edit.languages
        ]
        menu |= messages.labels("edit", *wishes, "silent" if edit.speak else "aloud", "finish")
        page = Page(
            self._title, (messages("edit.heading"),), notice=self._pages.take_notice(), menu=menu
        )
        return str(ask(self._front, page))

    def _change(self, edit: Edit, wish: str) -> None:
        by_id = {question.id: question for question in (*edit.questions, *edit.unanswered)}
        if wish == "add":
            self._type(by_id[self._pages.pick(edit.unanswered)], edit.set_answer)
        elif wish in ("aloud", "silent"):
            edit.speak = self._front.aloud = wish == "aloud"
        elif wish in LANGUAGES:
            edit.add_language(wish)
        else:
            self._change_answer(edit, by_id[wish.removeprefix("?")])

    def _change_answer(self, edit: Edit, question: Question) -> None:
        messages, count = self._messages, edit.count_wordings(question.id)
        dropping = ("drop-wording", "drop-wordings") if count else ()
        page = Page(
            self._title,
            (question.text[messages.language],),
            detail=messages("edit.wordings", count=count),
            menu=messages.labels("edit", "change", "add-wording", *dropping, "drop", "back"),
        )
        match ask(self._front, page):
            case "change":
                self._type(question, edit.set_answer)
            case "add-wording":
                self._type(question, edit.add_wording, messages("edit.type-new"))
            case "drop-wording":
                self._type(question, edit.drop_wording, messages("edit.type-old"))
            case "drop-wordings":
                edit.drop_wording(question.id)
            case "drop":
                edit.drop_answer(question.id)

    def _type(
        self, question: Question, enter: Callable[[str, str], None], detail: str = ""
    ) -> None:
        page, back = Page(self._title, (), detail=detail), self._messages.labels("edit", "back")
        self._pages.type_answer(page, question, partial(enter, question.id), back)

    def _say_steps(self, edit: Edit) -> bool:
        """False if the change is abandoned."""
        messages = self._messages
        try:
            while isinstance(step := edit.step, Say):
                if self._pages.say(edit, step, "abandon"):
                    return False
        except SoundFault as error:
            page = Page(
                self._title,
                (messages("edit.unheard"),),
                notice=messages(f"fault.{error.fault}"),
                menu=messages.labels("edit", "save-unheard", "back"),
            )
            return ask(self._front, page) != "back"
        return True

    def _save(self, edit: Edit) -> bool:
        try:
            saved = edit.save()
        except BadInput as error:
            fault = "other-voice" if isinstance(error, OtherVoice) else "too-easy"
            self._pages.notice = self._messages(f"edit.{fault}")
            return False
        if saved and not edit.given_up:
            self._pages.notice = self._messages("edit.saved")
        return saved
