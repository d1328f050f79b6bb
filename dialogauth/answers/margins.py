"""The answer check's tuned numbers. They were chosen for whisper-small, mostly on `background`."""

from collections.abc import Mapping
from typing import NamedTuple

from dialogauth.domain.evidence import Probability
from dialogauth.domain.questions import Kind

Nats = float
"""A natural-log probability, or a difference of two."""


class Margins(NamedTuple):
    # Beam search
    beam_width: int = 3
    beam: Nats = 3.0
    """How far a hypothesis may fall behind the best in its own language."""
    other_language: Nats = 9.0
    """How far a language may fall behind the best finished hypothesis."""
    unlikely_language: Nats = -4.0
    """A language that scores less is not decoded."""
    language_scale: float = 0.7
    """Whisper is too sure of the language of a short answer."""
    cantonese_bonus: Nats = 1.5
    """Whisper takes a short Cantonese answer for English far more often than the reverse."""

    # Whether anything was said
    perhaps_no_speech: Probability = 0.6
    faint_evidence: Nats = 3.0
    """Where there may be no speech, a hypothesis must beat its score over silence by this."""
    clear: Nats = -3.5
    """A word said alone scores above this, and a mumble or a piece of a phrase seldom does."""
    clear_per_word: Nats = -0.5
    """Added to `clear` for each further word."""

    # Rescoring
    second_look: Mapping[Kind, Nats] = dict.fromkeys(Kind, 8.0) | {Kind.TEXT: 1.5}
    """How far a candidate may trail a hypothesis with no answer. Any word passes for free text."""
    second_look_claims: int = 4
    leeway: Mapping[Kind, Nats] = {
        Kind.CHOICE: 2.0,
        Kind.NUMBER: 2.0,
        Kind.DATE: 3.0,
        Kind.DIGITS: 3.7,
        Kind.TEXT: 12.0,
    }
    """How far the enrolled answer may trail another candidate."""
    negligible: Nats = 2.0
    """A spelling that falls this much further behind adds nothing."""
    rescue_tokens: int = 12
    prior_tokens: int = 8
    """Tokens in the two rescoring passes for any answer. A longer transcript gets more."""


MARGINS = Margins()
