"""`dialogauth pam`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, notify, pass_home, print_json
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.text import printable

if TYPE_CHECKING:
    from dialogauth.service.home import Home

_PLACE_THE_LINE = (
    "\nPAM can skip this line if it is in the wrong place.\n"
    "Run `dialogauth pam SERVICE`, such as `dialogauth pam sudo`, for the changes to make.\n"
)
_APPLY_THE_PATCH = (
    "\nMake these changes, by hand or with `patch -d / -p1`, and then run this again.\n"
    "Keep a root shell open until you have seen them work.\n"
)


@click.command()
@click.argument("service", required=False)
@click.option("--group", metavar="NAME", help="Ask only the members of this group for the voice.")
@click.option(
    "--service-dir", type=PATH, metavar="DIR", help="Read services here, not in /etc/pam.d."
)
@json_option
@pass_home
def pam(
    home: "Home", service: str | None, group: str | None, service_dir: Path | None, as_json: bool
) -> None:
    """Print the changes that add the voice to a PAM service, and check the set-up.

    It fails if SERVICE, or a sibling such as sudo-i, can skip the voice line. Without SERVICE, it
    checks every service that has the line.

    It changes nothing. Run it as root, with the folders that PAM is to use.

    \b
    Example:
      dialogauth pam sudo --home /var/lib/dialogauth --models /var/lib/dialogauth/models
    """
    if sys.platform != "linux":
        raise Unavailable("The PAM entry needs Linux. Use `dialogauth login -- COMMAND`.")
    if group is not None and (service is None or not group):
        raise BadInput("--group needs a name and a service: `dialogauth pam sudo --group voice`.")
    from dialogauth.service.pam.review import review_installed, review_service
    from dialogauth.service.pam.setup import check_setup, pam_line, voice_line
    from dialogauth.service.pam.stack import Services

    line, voice, services = pam_line(home), voice_line(home, group), Services.at(service_dir)
    if service is None:
        review = review_installed(services, voice)
    else:
        review = review_service(services, service, voice)
    checks = check_setup(home) | review.problems
    if as_json:
        print_json({"line": line, "problems": checks, "notes": review.notes, "patch": review.patch})
    else:
        _print_checks(checks, review.notes)
        if service is None:
            notify(_PLACE_THE_LINE)
            click.echo(line)
        elif review.patch:
            notify(_APPLY_THE_PATCH)
            click.echo(os.fsencode(review.patch), nl=False)
    if any(checks.values()):
        raise Unavailable("Mend the problems above before you rely on the voice.")


def _print_checks(checks: dict[str, list[str]], notes: list[str]) -> None:
    for promise, problems in checks.items():
        heading = f"{'FAIL' if problems else 'ok':<4}  {promise}"
        notify("\n      ".join(map(printable, [heading, *problems])))
    for note in notes:
        notify(f"note  {printable(note)}")
