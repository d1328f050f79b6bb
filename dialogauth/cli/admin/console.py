"""What the administrator's commands share: plain columns, and asking before erasing."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from dialogauth.domain.text import printable

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool) -> None:
    """Like `rm`, ask only where there is a person to answer."""
    if not yes and sys.stdin.isatty():
        click.confirm(question, abort=True, err=True)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def cell(value: object) -> str:
    match value:
        case None | "":
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return value.astimezone().strftime("%Y-%m-%d %H:%M")
        case tuple():
            return ", ".join(value)
    return str(value)


class Columns:
    """Prints rows as they come; a column widens when a later batch needs it to.

    A rich table would hold every row in memory, and takes a second for each few thousand.
    """

    def __init__(self) -> None:
        self._widths: list[int] = []

    def print(self, rows: Iterable[Sequence[str]]) -> None:
        columns = [self._padded(*column) for column in enumerate(zip(*rows, strict=True))]
        click.echo("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))

    def _padded(self, index: int, column: Sequence[str]) -> list[str]:
        shown = {text: printable(text) for text in set(column)}
        widths = {text: _width(safe) for text, safe in shown.items()}
        self._widths += [0] * (index + 1 - len(self._widths))
        width = self._widths[index] = max(self._widths[index], *widths.values())
        padded = {text: safe + " " * (width - widths[text]) for text, safe in shown.items()}
        return [padded[text] for text in column]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
