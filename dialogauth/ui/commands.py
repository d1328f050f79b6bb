"""The interactive commands other than login."""

import os
from functools import partial
from pathlib import Path

from dialogauth.domain.sound import SoundFault
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.home import Home
from dialogauth.service.microphone import Microphone
from dialogauth.service.scripts.format import ScriptWriter
from dialogauth.ui.flows.sound_check import check_sound, choose_microphone
from dialogauth.ui.flows.speaking import Booth
from dialogauth.ui.flows.welcome import Wish, greet
from dialogauth.ui.front import Cancelled
from dialogauth.ui.guard import guarded
from dialogauth.ui.messages import Messages
from dialogauth.ui.plain import say
from dialogauth.ui.terminal import Manner as Manner
from dialogauth.ui.terminal import run, suit
from dialogauth.ui.voice import SpeakingFront


def enrol(
    home: Home,
    user: str,
    manner: Manner,
    *,
    add: bool = False,
    replace: bool = False,
    force: bool = False,
    save: Path | None = None,
) -> None:
    settings, messages = home.settings, Messages(home.settings.interface)
    script = ScriptWriter(save, user) if save else None
    with guarded(messages), Microphone(settings.microphone, manner.launch) as microphone:
        from dialogauth.ui.flows.enrolment import EnrolmentFlow

        microphone.check()
        authenticator = Authenticator(home)
        if os.isatty(2):
            say(messages("enrol.loading"))
        # Before the screen opens, where a download can draw its bar.
        enrolment = authenticator.enrol(user, add=add, replace=replace, force=force, notify=say)

        def flow(front: SpeakingFront) -> None:
            if add:
                suit(front, home, user, manner)
            booth = Booth(front, microphone, settings.push_to_talk)
            EnrolmentFlow(booth, enrolment).run(script)

        try:
            run(flow, home, messages, manner)
        except (Cancelled, SoundFault):
            if enrolment.drafted:
                say(messages("enrol.paused"))
            raise
    say(messages("enrol.added" if add else "enrol.enrolled", user=enrolment.user))
    if script:
        say(messages("enrol.saved", path=script.path))


def edit(home: Home, user: str, manner: Manner, *, force: bool = False) -> None:
    settings, messages = home.settings, Messages(home.settings.interface)
    with guarded(messages), Microphone(settings.microphone, manner.launch) as microphone:
        from dialogauth.ui.flows.editing import EditFlow

        begin = partial(Authenticator(home).edit, user, force=force)
        begin()  # An unknown name is refused before the screen opens.

        def flow(front: SpeakingFront) -> bool:
            suit(front, home, user, manner)
            return EditFlow(Booth(front, microphone, settings.push_to_talk), begin).run()

        changed = run(flow, home, messages, manner)
    say(messages("edit.changed" if changed else "edit.unchanged", user=user))


def record(home: Home, user: str, folder: Path, manner: Manner) -> None:
    settings, messages = home.settings, Messages(home.settings.interface)
    with guarded(messages), Microphone(settings.microphone, manner.launch) as microphone:
        from dialogauth.service.scripts.record import ScriptRecorder
        from dialogauth.ui.flows.record import record_script

        recorder = ScriptRecorder(home, user, folder)
        microphone.check()

        def flow(front: SpeakingFront) -> None:
            record_script(Booth(front, microphone, settings.push_to_talk), recorder, user)

        run(flow, home, messages, manner)
    say(messages("record.saved", path=recorder.path))


def choose_and_try_microphone(home: Home, manner: Manner) -> None:
    def flow(front: SpeakingFront) -> None:
        choose_microphone(front, home)
        check_sound(front, home)

    with guarded(messages := Messages(home.settings.interface)):
        run(flow, home, messages, manner)


def welcome(home: Home, usual_name: str, manner: Manner) -> Wish | None:
    with guarded(messages := Messages(home.settings.interface)):
        return run(lambda front: greet(front, home, usual_name), home, messages, manner)
