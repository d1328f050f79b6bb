"""How the reports show figures and names."""

from rich.text import Text

from dialogauth.domain.text import printable
from dialogauth.evaluation.metrics import Estimate


def percent(share: Estimate) -> Estimate:
    return Estimate(*(100 * part for part in share))


def with_interval(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def as_cell(text: str) -> Text:
    """Keep a name from the manifest from acting as markup or on the terminal."""
    return Text(printable(text))
