"""What bare `dialogauth` asks, before it hands over to an enrolment or a login."""

from dataclasses import dataclass

from dialogauth.domain.errors import BadInput
from dialogauth.service.home import Home
from dialogauth.ui.flows.sound_check import check_sound
from dialogauth.ui.front import Page, Typed, ask
from dialogauth.ui.messages import Messages
from dialogauth.ui.voice import SpeakingFront


@dataclass(frozen=True)
class Wish:
    action: str
    """`enrol`, `login`, `add` or `edit`."""
    user: str


def greet(front: SpeakingFront, home: Home, usual_name: str) -> Wish | None:
    while True:
        messages = front.messages
        page = Page(
            messages("welcome.title"),
            (messages("welcome.heading"),),
            detail=messages("welcome.detail"),
            menu=messages.labels("welcome", "start", "return", "sound", "language", "quit"),
        )
        reply = ask(front, page)
        if reply == "quit":
            return None
        if reply == "language":
            front.messages = Messages(messages.both_languages[1])
            home.change_settings(interface=front.messages.language)
            continue
        if reply in ("start", "sound"):
            check_sound(front, home)
        if reply != "sound":
            return _ask_wish(front, home, usual_name, newcomer=reply == "start")


def _ask_wish(front: SpeakingFront, home: Home, usual_name: str, *, newcomer: bool) -> Wish:
    messages, title, problem = front.messages, front.messages("welcome.title"), ""
    while True:
        menu = {"usual": messages("welcome.usual-name", user=usual_name)}
        page = Page(title, (messages("welcome.name"),), notice=problem, entry="shown", menu=menu)
        reply = ask(front, page)
        user = reply.text if isinstance(reply, Typed) else usual_name
        try:
            known, problem = home.store.exists(user), ""
        except BadInput as error:
            problem = str(error)
            continue
        if newcomer and not known:
            return Wish("enrol", user)
        heading = messages("welcome.known" if known else "welcome.unknown", user=user)
        menu = messages.labels(
            "welcome", *(("login", "add", "edit") if known else ("enrol",)), "other-name"
        )
        if (action := str(ask(front, Page(title, (heading,), menu=menu)))) != "other-name":
            return Wish(action, user)
