"""What a login keeps between turns. It holds voice features, and no sound or transcript."""

from typing import TYPE_CHECKING, Self

import msgspec

from dialogauth.dialog.course import Course
from dialogauth.domain.evidence import LLR, Seconds

if TYPE_CHECKING:
    from dialogauth.voice.engine import Observation


class Features(msgspec.Struct):
    seconds: Seconds
    vectors: dict[str, tuple[str, tuple[int, ...], bytes]]
    """Each one's type, shape and contents."""

    @classmethod
    def of(cls, observation: "Observation") -> Self:
        vectors = observation.vectors.items()
        return cls(
            observation.seconds, {k: (v.dtype.str, v.shape, v.tobytes()) for k, v in vectors}
        )

    def observation(self) -> "Observation":
        import numpy as np

        from dialogauth.voice.engine import Observation

        vectors = {
            name: np.frombuffer(contents, dtype).reshape(shape)
            for name, (dtype, shape, contents) in self.vectors.items()
        }
        return Observation(vectors, self.seconds)


class LoginState(msgspec.Struct):
    course: Course
    asked: list[str]
    answers: list[Features]
    challenges: dict[int, LLR]
    speech_level: float | None
    spare_life: Seconds
    """How far the whole login's deadline lies beyond the token's."""
