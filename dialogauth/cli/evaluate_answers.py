"""`dialogauth evaluate answers`."""

import click


@click.command()
def answers() -> None:
    """Measure the answer check."""
