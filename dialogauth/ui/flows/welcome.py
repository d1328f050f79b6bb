"""What bare `dialogauth` asks, before it hands over to an enrolment or a login."""

from dataclasses import dataclass

from dialogauth.domain.errors import BadInput
from dialogauth.service.home import Home
from dialogauth.ui.flows.sound_check import check_sound
from dialogauth.ui.front import Front, Page, Typed, ask
from dialogauth.ui.words import Words


@dataclass(frozen=True)
class Wish:
    action: str
    """`enrol`, `login` or `add`."""
    user: str


def greet(front: Front, home: Home, usual_name: str) -> Wish | None:
    while True:
        words = front.words
        page = Page(
            words("welcome.title"),
            (words("welcome.heading"),),
            detail=words("welcome.detail"),
            menu=words.labels("welcome", "start", "return", "sound", "language", "quit"),
        )
        reply = ask(front, page)
        if reply == "quit":
            return None
        if reply == "language":
            front.words = Words(words.both_languages[1])
            home.change_settings(interface=front.words.language)
            continue
        if reply in ("start", "sound"):
            check_sound(front, home)
        if reply != "sound":
            return _ask_wish(front, home, usual_name, newcomer=reply == "start")


def _ask_wish(front: Front, home: Home, usual_name: str, *, newcomer: bool) -> Wish:
    words, title, problem = front.words, front.words("welcome.title"), ""
    while True:
        menu = {"usual": words("welcome.usual-name", user=usual_name)}
        page = Page(title, (words("welcome.name"),), notice=problem, entry="shown", menu=menu)
        reply = ask(front, page)
        user = reply.text if isinstance(reply, Typed) else usual_name
        try:
            known, problem = home.store.exists(user), ""
        except BadInput as error:
            problem = str(error)
            continue
        if newcomer and not known:
            return Wish("enrol", user)
        heading = words("welcome.known" if known else "welcome.unknown", user=user)
        menu = words.labels("welcome", *(("login", "add") if known else ("enrol",)), "other-name")
        if (action := str(ask(front, Page(title, (heading,), menu=menu)))) != "other-name":
            return Wish(action, user)
