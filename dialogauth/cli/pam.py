"""`dialogauth pam`."""

import sys
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import json_option, notify, pass_home, print_json
from dialogauth.domain.errors import Unavailable

if TYPE_CHECKING:
    from dialogauth.service.home import Home


@click.command()
@json_option
@pass_home
def pam(home: "Home", as_json: bool) -> None:
    """Print the line to add to a PAM service, and check the set-up.

    It changes nothing. Run it as root, with the folders that PAM is to use.

    \b
    Example:
      dialogauth pam --home /var/lib/dialogauth --models /var/lib/dialogauth/models
    """
    if sys.platform != "linux":
        raise Unavailable("The PAM entry needs Linux. Use `dialogauth login -- COMMAND`.")
    from dialogauth.service.pam.setup import check_setup, pam_line

    line, checks = pam_line(home), check_setup(home)
    if as_json:
        print_json({"line": line, "problems": checks})
    else:
        for promise, problems in checks.items():
            notify("\n      ".join([f"{'FAIL' if problems else 'ok':<4}  {promise}", *problems]))
        notify(
            "\nThis line goes after the password's in a file such as /etc/pam.d/sudo.\n"
            "Keep a root shell open until you have seen it work.\n"
        )
        click.echo(line)
    if any(checks.values()):
        raise Unavailable("Mend the problems above before you add the line.")
