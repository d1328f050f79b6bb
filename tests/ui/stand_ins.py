"""The real flows, run on fixed steps and replies, to gather every page that they show."""

from datetime import datetime
from types import SimpleNamespace
from unittest.mock import Mock, patch

from dialogauth.domain.diagnosis import News
from dialogauth.domain.enrolment import (
    Advice,
    AskConsent,
    ChooseLanguages,
    Finished,
    Reading,
    Say,
    TypeAnswer,
)
from dialogauth.domain.errors import AmbiguousAnswer
from dialogauth.domain.evidence import Doubt, Hindrance, Outcome
from dialogauth.domain.questions import LANGUAGES, Ask, Challenge, Kind, Question, Request
from dialogauth.domain.sound import Fault, SoundFault
from dialogauth.service.enrolment.takes import Take
from dialogauth.ui.flows import login, sound_check, speaking
from dialogauth.ui.flows.editing import EditFlow
from dialogauth.ui.flows.enrolment import EnrolmentFlow
from dialogauth.ui.flows.record import record_script
from dialogauth.ui.flows.welcome import greet
from dialogauth.ui.front import Typed
from dialogauth.ui.messages import Messages


def question(id, kind, english, cantonese):
    long = {"en": f"In a full sentence: {english}", "yue": f"請用完整句子講：{cantonese}"}
    return Question(id, kind, {"en": english, "yue": cantonese}, long)


BIRTHDAY = question("birthday", Kind.DATE, "When is your birthday?", "你幾月幾號生日？")
STREET = question("street", Kind.TEXT, "Which street did you grow up on?", "你細個住喺邊條街？")
CODES = [f"{digit * 4}-ABCD-EFGH-JKMN" for digit in "12345678"]
GOOD = Take(None, SimpleNamespace(seconds=2.4), ())
POOR = Take(None, GOOD.speech, (Advice.NOISY, Advice.NOT_RECOGNISED), "[b]三月十四", "[b]三月十四")


class ScriptedFront:
    """Takes `(name, reply)` for each page in turn, and keeps the pages that have a name."""

    def __init__(self, language):
        self.messages, self.pages, self.script = Messages(language), {}, iter(())

    def show(self, page):
        name, self.reply = next(self.script)
        if name:
            self.pages[name] = page

    conclude, aloud, reading_time = show, False, 0
    loudspeaker = SimpleNamespace(play=lambda _: ())

    def wait(self):
        return self.reply

    def capture(self, *_):
        """In place of the microphone: a page that listens hears its scripted reply."""
        return Mock(result=self.reply, __iter__=lambda _: iter(()))


class SteppedEnrolment(Mock):
    def begin(self, *steps):
        self.user, self.seconds, self.takes, self.given_up = "mei", 21, (6, 9), []
        self._steps = iter([*steps, Finished()])
        self.consent = self.choose_languages = self.keep = self.pick = self.advance
        self.advance()
        return self

    def advance(self, *_, **__):
        self.step = next(self._steps)

    def type_answer(self, typed):
        if "/" in typed:
            raise AmbiguousAnswer(typed, ("3 April", "4 March"))
        self.advance()


def practice(outcome):
    return lambda: SimpleNamespace(
        prompt=None, turns=[], outcome=Outcome(outcome), hindrance=None, cancelled=False
    )


def every_page(language):
    front = ScriptedFront(language)
    booth = speaking.Booth(front, None, push_to_talk=False)
    with patch.object(speaking, "Recording", front.capture):
        for tour in (_welcome, _enrol, _add, _edit, _log_in, _record):
            tour(front, booth)
            assert next(front.script, None) is None
    return front.pages


def _welcome(front, _):
    front.script = iter(
        [
            ("welcome", "start"),
            ("microphone-failed", "choose"),
            ("microphone-list", "USB Headset"),
            ("microphone-check", GOOD),
            ("microphone-good", "carry-on"),
            ("name", "usual"),
            ("name-known", "login"),
        ]
    )
    headset = Mock(device=SimpleNamespace(name="USB Headset"), __exit__=Mock(return_value=False))
    headset.__enter__ = Mock(return_value=headset)
    with (
        patch.object(sound_check, "Microphone", side_effect=[SoundFault(Fault.MUTED), headset]),
        patch.object(sound_check, "microphone_names", lambda: ["Built-in", "USB Headset"]),
    ):
        greet(front, Mock(settings=Mock(push_to_talk=False)), "mei")


def _enrol(front, booth):
    front.script = iter(
        [
            ("resume", "resume"),
            ("consent", "agree"),
            ("languages", "both"),
            ("speak", "silent"),
            (None, "pick"),
            ("pick", "birthday"),
            ("type", Typed("03/04")),
            ("type-ambiguous", "3 April"),
            ("say-answer", POOR),
            ("take-poor", "listen"),
            ("take-playing", None),
            (None, "confirm"),
            ("say-digits", GOOD),
            ("say-reading", GOOD),
            ("practice-starting", None),
            ("practice-failed", "finish"),
            ("finishing", None),
            ("codes", "saved"),
            ("unproven", None),
        ]
    )
    enrolment = SteppedEnrolment(
        resumed=True, speak=None, finish=lambda: CODES, practise=practice("reject")
    ).begin(
        *(AskConsent(), ChooseLanguages()),
        *(TypeAnswer(STREET, (BIRTHDAY,), 1, 6), TypeAnswer(BIRTHDAY, (STREET,), 1, 6)),
        *(Say(Ask(BIRTHDAY), "yue"), Say(Challenge("35724"), "en")),
        Say(Reading("今朝落大雨，我唔記得帶遮，唯有喺茶餐廳飲住杯奶茶等停雨。"), "yue"),
    )
    EnrolmentFlow(booth, enrolment).run()


def _add(front, booth):
    front.script = iter([("add", "start"), (None, None), (None, None), ("done", None)])
    enrolment = SteppedEnrolment(resumed=False, finish=list, practise=practice("accept"))
    EnrolmentFlow(booth, enrolment.begin()).run()


def _edit(front, booth):
    front.script = iter(
        [
            ("edit", "?street"),
            ("edit-question", "add-wording"),
            ("edit-wording", Typed("西洋菜街")),
            ("edit-saved", "finish"),
        ]
    )
    edit = Mock(
        user="mei", questions=[STREET], unanswered=[BIRTHDAY], languages=("en",), speak=False
    )
    edit.step, edit.given_up, edit.count_wordings = Finished(), [], lambda _: 1
    edit.save = lambda: True
    EditFlow(booth, lambda: edit).run()


def _log_in(front, booth):
    names = (
        "question",
        "help",
        "challenge",
        "digits",
        "recovery",
        "accepted",
        "offer",
        "rejected",
        *Hindrance,
    )
    front.script = iter((f"login-{name}", None) for name in names)
    attempt = SimpleNamespace(prompt=Ask(STREET), doubt=None, listen=Mock(), accepted=True)
    attempt.preload, attempt.expired, attempt.hindrance = Mock(), False, None
    attempt.request, attempt.language, attempt.languages = None, None, LANGUAGES
    attempt.cancelled = False
    words = Challenge(english=("garden", "pencil", "holiday"), cantonese=("公園", "鉛筆", "火車"))
    turns = iter(
        [
            (Ask(STREET), None, Request.HELP),
            (words, Doubt.INCOMPLETE, None),
            (Challenge("80916"), None, None),
            (None, None, None),
        ]
    )

    def take(_):
        attempt.prompt, attempt.doubt, attempt.request = next(turns)

    attempt.take = take
    attempt.news = News(datetime(2027, 1, 4, 9, 30), failures=2, leaked=True)
    result = login.converse(booth, Mock(login=lambda *_: attempt), "mei", "test")
    login.redeem_code(front, Mock(), "mei", "test")
    front.show(result.page)
    front.poll = lambda: "no"
    login.wants_microphone_added(front, "mei")
    for cure in ("general", *Hindrance):
        advice = front.messages(f"cure.{cure}", user="mei")
        front.show(login.verdict_page(front.messages, "mei", None, advice))


def _record(front, booth):
    front.script = iter([("record", GOOD), ("take-good", "keep")])
    record_script(booth, Mock(prompts=[Ask(STREET, at_length=True)], languages=["en"]), "mei")
