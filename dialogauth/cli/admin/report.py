"""`dialogauth report`."""

import sys
from typing import TYPE_CHECKING

import click

from dialogauth.cli.admin.console import counted
from dialogauth.cli.options import json_option, pass_home, print_json
from dialogauth.domain.text import printable

if TYPE_CHECKING:
    from dialogauth.service.home import Home

STRUGGLING, ATTACKED = 1, 3


@click.command()
@click.option(
    "--days", type=click.IntRange(1, 3650), default=30, show_default=True, help="How far back."
)
@json_option
@pass_home
def report(home: "Home", days: int, as_json: bool) -> None:
    """Show who is struggling to log in, and what looks like an attack.

    It exits 0 if all is well, 1 if someone is struggling, and 3 if there is a sign of attack.

    \b
    Example:
      dialogauth report --days 7
    """
    import msgspec

    from dialogauth.service.admin.report import make_report

    found = make_report(home, days)
    if as_json:
        print_json(msgspec.to_builtins(found))
    else:
        for alert in found.alerts:
            whom, attempts = ", ".join(alert.users), counted(alert.attempts, "attempt", "attempts")
            heading = f"ALERT {alert.kind}: {whom}; {attempts} from {', '.join(alert.sources)}"
            _show(heading, alert.advice)
        for each in found.struggling:
            failed = f"{each.failed} of {each.logins} logins failed"
            _show(f"{each.user}: {failed}; likely cause: {each.cause}", each.cure)
        if not (found.alerts or found.struggling):
            click.echo(f"Nothing to report for the last {counted(days, 'day', 'days')}.")
    sys.exit(ATTACKED if found.alerts else STRUGGLING if found.struggling else 0)


def _show(heading: str, advice: str) -> None:
    click.echo(f"{printable(heading)}\n    {printable(advice)}")
