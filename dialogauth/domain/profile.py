"""What is known of an enrolled person."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from dialogauth.domain.evidence import Probability, Seconds
from dialogauth.domain.questions import Language

EngineName = Literal["gmm", "gmm+neural"]
SPEAKER_MODEL_FILE = "campplus.onnx"
"""What `gmm+neural` needs in the model folder."""


@dataclass(frozen=True)
class Secret:
    """An enrolled answer."""

    text: str = field(repr=False)
    guessability: Probability = field(repr=False)
    """The share of people who would give this same answer, in its easiest wording."""
    edition: str = ""
    """Of the question, when that share was read from the bank."""
    wordings: tuple[str, ...] = field(default=(), repr=False)
    """Other ways to give it, typed or learned from its owner's speech."""


@dataclass(frozen=True)
class Recording:
    """Enrolment speech, kept so that a voiceprint can be rebuilt when a model changes."""

    flac: bytes = field(repr=False)


@dataclass(frozen=True)
class Profile:
    user: str
    languages: tuple[Language, ...]
    secrets: Mapping[str, Secret] = field(repr=False)
    """By question id, in the order of enrolment."""
    engine: EngineName
    fingerprint: str
    """Names the models that made the voiceprint."""
    voiceprint: bytes = field(repr=False)
    speech_seconds: Seconds
    consent: Literal["asked", "script"]
    """Whether the person agreed on screen, or whoever ran a script vouched for them."""
    consented_at: datetime
    speak: bool = False
    """Whether they want prompts read aloud."""

    def unchanged_answers(self, earlier: "Profile") -> set[str]:
        """The questions whose earlier answers are all still right, in every wording."""
        return {
            id
            for id, old in earlier.secrets.items()
            if (new := self.secrets.get(id))
            and {old.text, *old.wordings} <= {new.text, *new.wordings}
        }
