"""`dialogauth evaluate`."""

import click

from dialogauth.cli.evaluate.ablation import ablation
from dialogauth.cli.evaluate.answers import answers
from dialogauth.cli.evaluate.conditions import conditions
from dialogauth.cli.evaluate.dialog import dialog
from dialogauth.cli.evaluate.voice import papers, voice


@click.group(commands=[voice, dialog, answers, papers, conditions, ablation])
def evaluate() -> None:
    """Measure error rates on a corpus or on your own recordings."""
