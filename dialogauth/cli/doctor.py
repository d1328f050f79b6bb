"""`dialogauth doctor`."""

import sys
from typing import TYPE_CHECKING

import click

from dialogauth.cli.login import plain_option
from dialogauth.cli.options import json_option, notify, pass_home, print_json
from dialogauth.domain.errors import BadInput

if TYPE_CHECKING:
    from dialogauth.service.home import Home


@click.command()
@click.option("--choose", is_flag=True, help="Choose the microphone from a list, and try it.")
@click.option("--microphone", metavar="NAME", help="Use this microphone from now on.")
@plain_option
@json_option
@pass_home
def doctor(home: "Home", choose: bool, microphone: str | None, plain: bool, as_json: bool) -> None:
    """Check the microphone, models, store and permissions, and say how to fix each.

    Say a few words when asked. Exits 1 if a check fails.

    \b
    Examples:
      dialogauth doctor
      dialogauth doctor --choose
      dialogauth doctor --microphone "USB Headset"
    """
    from dialogauth.service.admin.doctor import examine
    from dialogauth.service.microphone import match_microphone
    from dialogauth.ui.findings import draw_finding, word_finding
    from dialogauth.ui.messages import Messages

    if microphone is not None:
        home.change_settings(microphone=match_microphone(microphone))
    if choose:
        from dialogauth.ui.commands import Manner, choose_and_try_microphone

        return choose_and_try_microphone(home, Manner(plain))
    try:
        messages = Messages(home.settings.interface)
    except BadInput:
        messages = Messages()  # The first check reports it.
    report = []
    for finding in examine(home, lambda: notify(messages("doctor.speak"))):
        message = word_finding(messages, finding)
        report.append({"check": finding.check, "state": finding.state, "message": message})
        if not as_json:
            draw_finding(messages, finding, plain=plain)
    if as_json:
        print_json(report)
    sys.exit(any(entry["state"] == "failed" for entry in report))
