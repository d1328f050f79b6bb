"""Trying the microphone, and choosing another."""

from dialogauth.domain.sound import Fault, SoundFault
from dialogauth.service.home import Home
from dialogauth.service.listening import Pace
from dialogauth.service.microphone import Microphone, microphone_names
from dialogauth.ui.flows.speaking import Booth
from dialogauth.ui.front import Page, Reply, ask
from dialogauth.ui.voice import SpeakingFront


def check_sound(front: SpeakingFront, home: Home) -> None:
    while (reply := _try_microphone(front, home)) != "carry-on":
        if reply == "choose":
            choose_microphone(front, home)


def choose_microphone(front: SpeakingFront, home: Home) -> None:
    messages = front.messages
    menu = {"": messages("sound.default")} | {name: name for name in microphone_names()}
    page = Page(messages("sound.title"), (messages("sound.which"),), menu=menu)
    home.change_settings(microphone=ask(front, page) or None)


def _try_microphone(front: SpeakingFront, home: Home) -> Reply:
    from dialogauth.service.enrolment.takes import look_over

    messages, title = front.messages, front.messages("sound.title")
    try:
        with Microphone(home.settings.microphone) as microphone:
            booth = Booth(front, microphone, home.settings.push_to_talk)
            device = messages("sound.device", name=microphone.device.name)
            page = Page(title, (messages("sound.speak"),), detail=device)
            take = booth.take(page, Pace(), look_over)
            choices = ("again", "carry-on") if take.advice else ("carry-on", "again")
            return booth.review(Page(title, (device,)), take, *choices, "choose")
    except SoundFault as error:
        if error.fault is Fault.NO_PORTAUDIO:
            raise
        notice, menu = (
            messages(f"fault.{error.fault}"),
            messages.labels("review", "again", "choose"),
        )
        return ask(front, Page(title, (messages("sound.failed"),), "bad", notice=notice, menu=menu))
