"""The full-screen front end. The flow runs on a thread of its own, so the screen never stalls."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from threading import Event
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.events import Key
from textual.message import Message

from dialogauth.domain.evidence import Seconds
from dialogauth.domain.sound import Activity, Status
from dialogauth.ui.front import Cancelled, Front, Page, Reply, Typed
from dialogauth.ui.guard import on_signals
from dialogauth.ui.messages import Messages
from dialogauth.ui.plain import say
from dialogauth.ui.widgets import Meter, PageView, numbered

if TYPE_CHECKING:
    from textual.widgets import Input, OptionList

Result = TypeVar("Result")

_FRAME: Seconds = 1 / 15
_GLANCE: Seconds = 0.4
"""How long the last page stays before the screen closes."""


class NewPage(Message):
    def __init__(self, page: Page, messages: Messages) -> None:
        super().__init__()
        self.page, self.messages, self.drawn = page, messages, Event()


class PageApp(App[None]):
    """Draws pages and queues the replies. It has no result, so no way out of it grants a thing."""

    CSS_PATH = "app.tcss"
    TITLE = "dialogauth"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c,ctrl+q,ctrl+d", "quit", priority=True),
        Binding("down", "focus_next"),
    ]

    def __init__(self, start: Callable[[], object]) -> None:
        # Textual's own answer to NO_COLOR is shades of grey, unless it starts with ANSI colours.
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self._start = start
        self.replies: SimpleQueue[tuple[Page, Reply]] = SimpleQueue()
        self.status = Status(Activity.READY)
        self.crash: Exception | None = None
        self.closed = False
        self._page = Page("", ())

    def on_mount(self) -> None:
        self.set_interval(_FRAME, self._tick)
        self._start()

    async def on_new_page(self, message: NewPage) -> None:
        view = PageView(message.page, message.messages, self.status)
        with self.batch_update():
            await self.query(PageView).remove()
            await self.mount(view)
            for control in view.query("Input, OptionList")[:1]:
                self.set_focus(control)
        self._page = message.page
        self.call_after_refresh(message.drawn.set)

    def on_key(self, event: Key) -> None:
        key = "enter" if event.key == "space" else event.key.lower()
        if key in self._page.keys:
            self._reply(key)
        elif key in (replies := numbered(self._page)):
            self._reply(replies[key])

    def on_input_submitted(self, event: "Input.Submitted") -> None:
        text = event.value.strip()
        choices = {f"/{number}": reply for number, reply in enumerate(self._page.menu, 1)}
        if text:
            self._reply(choices.get(text, Typed(text)))
        else:
            self.action_focus_next()

    def on_option_list_option_selected(self, event: "OptionList.OptionSelected") -> None:
        if event.option_list.is_attached:
            self._reply(list(self._page.menu)[event.option_index])

    def _reply(self, reply: Reply) -> None:
        self.replies.put((self._page, reply))

    def close(self, *_: object) -> None:
        """Safe from any thread, and from a signal handler."""
        self.closed = True

    def _tick(self) -> None:
        if self.closed:
            self.exit()
        for meter in self.query(Meter):
            meter.follow(self.status)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with every local variable, answers among them.
        self.crash = error
        self.exit()

    def panic(self, *_: object) -> None:
        self._handle_exception(RuntimeError())


class ScreenFront:
    """The flow's side of the app."""

    numbering, reading_time = "voice.press", 0.0

    def __init__(self, messages: Messages, start: Callable[[], object]) -> None:
        self.messages = messages
        self.app = PageApp(start)
        self.last_words: tuple[str, ...] = ()
        self._page: Page | None = None

    def show(self, page: Page) -> None:
        self.check()
        self._page, message = page, NewPage(page, self.messages)
        self.show_status(Status(page.meter or Activity.READY))
        self.app.post_message(message)
        while not message.drawn.wait(_FRAME):
            self.check()

    def show_status(self, status: Status) -> None:
        self.app.status = status

    def poll(self, patience: Seconds = 0) -> Reply | None:
        self.check()
        try:
            page, reply = self.app.replies.get(timeout=patience)
        except Empty:
            return None
        return reply if page is self._page else None

    def wait(self) -> Reply:
        while (reply := self.poll(_FRAME)) is None:
            pass
        return reply

    def conclude(self, page: Page) -> None:
        self.show(page)
        time.sleep(_GLANCE)
        self.check()
        self.last_words = (*page.headings, page.detail)

    def check(self) -> None:
        if self.app.closed:
            raise Cancelled


def run_on_screen(messages: Messages, flow: Callable[[Front], Result]) -> Result:
    running: list[Future[Result]] = []

    def start() -> None:
        running.append(worker.submit(flow, front))
        running[0].add_done_callback(front.app.close)

    front = ScreenFront(messages, start)
    with ThreadPoolExecutor(1) as worker:
        try:
            with on_signals(front.app.close):
                # Without the mouse, the terminal's own selection can copy the recovery codes.
                front.app.run(mouse=False)
        finally:
            front.app.close()
    if front.app.crash or not running:
        raise front.app.crash or Cancelled
    say(*front.last_words)
    return running[0].result()
