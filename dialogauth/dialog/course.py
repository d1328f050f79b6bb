"""All that one login has come to so far, as plain data that can be stored and taken up again."""

from dataclasses import dataclass, field

from dialogauth.domain.decision import Ending, Past, Purpose, Turn
from dialogauth.domain.evidence import Doubt, VoiceEvidence
from dialogauth.domain.questions import Prompt


@dataclass
class Course:
    past: Past = field(default_factory=Past)
    prompt: Prompt | None = None
    purpose: Purpose = Purpose.OPENING
    turns: list[Turn] = field(default_factory=list)
    voice: VoiceEvidence = field(default_factory=lambda: VoiceEvidence(0.0))
    answers: dict[str, bool] = field(default_factory=dict)
    """Whether each question that has been judged was answered rightly."""
    challenges: list[bool] = field(default_factory=list)
    passed_over: Prompt | None = None
    """What the login's one change of prompt replaced."""
    declined: bool = False
    """Whether the last request for another prompt could not be met."""
    certain_rejection: Ending | None = None
    ending: Ending | None = None

    @property
    def attempts(self) -> list[Turn]:
        """The turns that were answers, clear or not."""
        return [turn for turn in self.turns if turn.request is None]

    @property
    def doubt(self) -> Doubt | None:
        return self.turns[-1].verdict.doubt if self.turns and not self.turns[-1].request else None
