"""A front end that also reads each page aloud, and is silent before the microphone listens."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace
from threading import Event

from dialogauth.domain.evidence import Seconds
from dialogauth.domain.questions import Language
from dialogauth.domain.sound import Activity, Status
from dialogauth.service.loudspeaker import Loudspeaker, NoSpeechEngine, Sounding
from dialogauth.ui.front import ENTER, Front, Page, Reply
from dialogauth.ui.messages import Messages

_CHINESE = re.compile("[\u3400-\u9fff]")
_TICK: Seconds = 0.02
_A_PAGE: Seconds = 20


class SpeakingFront:
    """It passes everything on, and adds nothing while `aloud` is false."""

    def __init__(self, front: Front, loudspeaker: Loudspeaker, *, aloud: bool) -> None:
        self._front, self.loudspeaker, self.aloud = front, loudspeaker, aloud
        self._worker, self._hush = ThreadPoolExecutor(1), Event()
        self._speech = self._worker.submit(lambda: None)
        self._early: Reply | None = None
        self._warned = False

    @property
    def messages(self) -> Messages:
        return self._front.messages

    @messages.setter
    def messages(self, messages: Messages) -> None:
        self._front.messages = messages

    @property
    def numbering(self) -> str:
        return self._front.numbering

    @property
    def reading_time(self) -> Seconds:
        # A page that listens has been read out by the time that it is shown.
        return self._front.reading_time if not self.aloud else 0 if self._speech.done() else _A_PAGE

    def show(self, page: Page) -> None:
        """A page that listens returns only once it has been read, or a key has cut it short."""
        self._finish()
        self._early = None
        if not self.aloud or page.meter is Activity.PLAYING:
            return self._front.show(page)
        page = self._with_warning(page)
        self._front.show(replace(page, meter=page.meter and Activity.SPEAKING))
        self._start(self._read(page))
        if page.meter:
            self._early = self._until_silent()
            if self._early == ENTER and page.meter is Activity.LISTENING:
                self._early = None  # It only skips the reading.
            if page.meter is Activity.LISTENING and self._early is None:
                self.beep()
            self._front.show_status(Status(page.meter))
        return None

    def beep(self) -> None:
        for _ in self.loudspeaker.beep() if self.aloud else ():
            pass

    def show_status(self, status: Status) -> None:
        self._front.show_status(status)

    def poll(self) -> Reply | None:
        early, self._early = self._early, None
        if reply := early or self._front.poll():
            self.hush()
        return reply

    def wait(self) -> Reply:
        early, self._early = self._early, None
        try:
            return early or self._front.wait()
        finally:
            self.hush()

    def conclude(self, page: Page) -> None:
        self._finish()
        if self.aloud:
            self._start(self._read(page))
        self._front.conclude(page)
        self._finish()

    def announce(self, text: str) -> None:
        """Say something that is printed only after the screen has closed."""
        self.hush()
        if self.aloud:
            self._start(self._read(Page("", (text,))))
            self._speech.result()

    def hush(self) -> None:
        self._hush.set()
        self._speech.result()

    def _with_warning(self, page: Page) -> Page:
        if self.loudspeaker.can_speak or self._warned:
            return page
        self._warned = True
        return replace(page, notice=f"{self.messages('voice.no-engine')}\n{page.notice}".strip())

    def _start(self, sound: Sounding) -> None:
        def run() -> None:
            with closing(sound), suppress(NoSpeechEngine):
                for _ in sound:
                    if self._hush.is_set():
                        break

        self._hush.clear()
        self._speech = self._worker.submit(run)

    def _finish(self) -> None:
        """Let a page that asked nothing be read to its end."""
        while not wait([self._speech], _TICK).done:
            self._front.check()

    def _until_silent(self) -> Reply | None:
        reply = None
        while reply is None and not wait([self._speech], _TICK).done:
            reply = self._front.poll()
        self.hush()
        return reply

    def check(self) -> None:
        self._front.check()

    def _read(self, page: Page) -> Sounding:
        heading, own = page.headings[0] if page.headings else "", self.messages.language
        # What is to be answered or repeated comes last, where it is easiest to keep in mind.
        before, after = (page.detail, "") if page.meter else ("", page.detail)
        if lead := " ".join(filter(None, [page.notice, before])):
            yield from self.loudspeaker.say(lead, own)
        language: Language = "yue" if _CHINESE.search(heading) else "en"
        yield from self.loudspeaker.say(heading, language if page.meter else own, page.recording)
        if rest := " ".join(filter(None, [after, *self._controls(page)])):
            yield from self.loudspeaker.say(rest, own)

    def _controls(self, page: Page) -> Iterator[str]:
        messages = self.messages
        for code in page.codes if page.codes_aloud else ():
            yield messages("voice.code", code=", ".join(code.replace("-", "")))
        if page.meter is Activity.READY:
            yield messages("activity.ready")
        if page.entry:
            yield messages("plain.type")
        how = "voice.slash" if page.entry else "voice.number"
        for number, label in enumerate(page.menu.values(), 1):
            yield messages(how, number=number, label=label)
        if page.menu and not page.entry:
            yield messages(self.numbering)
