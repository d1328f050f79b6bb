"""`dialogauth audit`."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from dialogauth.cli.admin.console import Columns, confirm, counted, yes_option
from dialogauth.cli.options import json_option, notify, pass_home
from dialogauth.domain.errors import BadInput
from dialogauth.store.events import FROM, Event

if TYPE_CHECKING:
    from dialogauth.service.home import Home
    from dialogauth.store.audit import Explained

_HEADING = ("TIME", "USER", "EVENT", "VIA", "BY", "DETAIL")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time like 2030-01-31 or '2030-01-31 09:00'.") from None


@click.command()
@click.option("--user", metavar="USER", help="Only this user's entries.")
@click.option(
    "--event",
    "events",
    multiple=True,
    type=click.Choice([event.value for event in Event]),
    metavar="EVENT",
    help=f"Only these events: {', '.join(Event)}.",
)
@click.option("--since", type=_moment, metavar="TIME", help="From this local date or time on.")
@click.option("--before", type=_moment, metavar="TIME", help="Up to this local date or time.")
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@click.option("--erase", is_flag=True, help="Erase the entries chosen by --user or --before.")
@yes_option
@json_option
@pass_home
def audit(
    home: "Home",
    user: str | None,
    events: tuple[str, ...],
    since: datetime | None,
    before: datetime | None,
    last: int | None,
    erase: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Show logins and changes to the store, oldest first.

    The trail holds no answer, transcript, score or audio.

    \b
    Examples:
      dialogauth audit --last 20
      dialogauth audit --user mei --event rejected --since 2030-01-31 --json
    """
    from dialogauth.store import audit as trail

    selection = trail.Selection(user, events, since, before, last)
    if not erase:
        pages = trail.explained(home.store.vault, trail.read_pages(home.store.vault, selection))
        (_print_json if as_json else _print_table)(pages)
        return
    if user is None and before is None:
        raise BadInput("Choose what to erase with --user or --before.")
    confirm("Erase these audit entries for good?", yes)
    click.echo(f"Erased {counted(trail.erase(home.store.vault, selection), 'entry', 'entries')}.")
    for remnant in home.store.vault.database.scrub():
        notify(str(remnant))


def _print_table(pages: Iterable[list["Explained"]]) -> None:
    columns, heading = Columns(), [_HEADING]
    for page in pages:
        columns.print([*heading, *map(_row, page)])
        heading = []
    if heading:
        notify("No entries.")


def _row(entry: "Explained") -> tuple[str, ...]:
    at, user, event, via, actor, detail, source, cause, sign = entry
    via += FROM + source if source else ""
    detail += f"; cause: {cause}{f' ({sign})' if sign else ''}" if cause else ""
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))
    return when, user or "-", event or "-", via or "-", actor or "-", detail or "-"


def _print_json(pages: Iterable[list["Explained"]]) -> None:
    """One array with an entry to a line, written as it is read."""
    from msgspec.json import encode

    opening = b"["
    for page in pages:
        entries = (it._asdict() | {"at": datetime.fromtimestamp(it.at, UTC)} for it in page)
        click.echo(opening + b"\n" + b",\n".join(map(encode, entries)), nl=False)
        opening = b","
    click.echo("[]" if opening == b"[" else "\n]")
