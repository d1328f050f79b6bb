"""The answer check's tuned numbers. They were chosen for whisper-small, mostly on `background`."""

from collections.abc import Mapping
from typing import NamedTuple

from dialogauth.audio.quality import Decibels
from dialogauth.domain.evidence import Probability, Seconds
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

    # Poor sound
    good_snr: Decibels = 40
    """Speech below this is enhanced. A room's echo fills the pauses, so it lowers the SNR too."""
    poor_snr: Decibels = 30
    """Below this, the sound is blamed for an unclear transcript."""
    equalisation: float = 0.5
    """The share of a microphone's colour to remove. All of it would take some of the vowels too."""
    lead_in: Seconds = 0.2
    """Silence put before the speech, without which Whisper misses the first word more often."""
    single_word: Seconds = 1.3
    """Speech no longer than this, margins included, is taken for one word."""
    perhaps_cantonese: Nats = -1.0
    """Cantonese that scores above this replaces unclear English."""
    unsure: Nats = -1.0
    garbled: Nats = -8.0
    """How far short of clear a transcript is asked again: the second if rescoring could mend it."""

    # Whether anything was said
    perhaps_no_speech: Probability = 0.6
    faint_evidence: Nats = 3.0
    """Where there may be no speech, a hypothesis must beat its score over silence by this."""
    likely_noise: Probability = 0.8
    beyond_doubt: Nats = 1.5
    """Where Whisper would rather write nothing or a caption, a hypothesis must be this clear."""
    perhaps_noise: Probability = 0.65
    cry_syllables: int = 2
    """Where it is less sure of that, a hypothesis as short as a cry or a sneeze must be clear."""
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
        Kind.DIGITS: 3.5,
        Kind.TEXT: 12.0,
    }
    """How far the enrolled answer may trail another candidate."""
    rise: float = 1 / 2
    """How far it must rise from its prior towards that candidate."""
    word_evidence: Nats = 4.5
    """The least rise for one word of free text, since a blurred word is near to many."""
    phrase_leeway: Nats = 24.0
    phrase_rise: float = 3 / 8
    """Leeway and rise for a Chinese phrase in poor sound, where each character loses a little."""
    long_phrase_rise: float = 1 / 4
    """The rise for a long one in any sound, since few phrases come near it by chance."""
    other_digits: Nats = 1.0
    """Leeway behind a whole string of as many digits. Whisper drops or garbles a digit far more
    often than it writes another."""
    negligible: Nats = 2.0
    """A spelling that falls this much further behind adds nothing."""
    challenge_leeway: Nats = 8.0
    further_word: Nats = 4.0
    """How far a challenge of three words may trail the transcript, and more for each further one.
    One word that was not said usually costs more."""
    challenge_rise: float = 1 / 4

    rescue_tokens: int = 12
    prior_tokens: int = 8
    """Tokens in the two rescoring passes for any answer. A longer transcript gets more."""


MARGINS = Margins()
