"""Reading from a login's course why it failed."""

from dialogauth.dialog.course import Course
from dialogauth.domain.decision import Ending, Policy
from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.domain.evidence import LLR, Doubt, Hindrance

_PLAINLY_ANOTHER: LLR = -4.0
"""An owner at a new microphone seldom scores below this."""
_OF_THE_WORDS = (None, Doubt.NO_ANSWER, Doubt.HEDGE, Doubt.INCOMPLETE)


def diagnose(course: Course, policy: Policy, hindrance: Hindrance | None) -> Diagnosis:
    """A login that has not ended is taken as abandoned, and keeps what it had shown."""
    sign = _sign(course, policy, hindrance)
    noisy = hindrance is Hindrance.NOISE and sign is Sign.NONE
    spoilt = sum(turn.verdict.doubt not in _OF_THE_WORDS for turn in course.attempts)
    if course.ending in (None, Ending.STOPPED, Ending.EXPIRED):
        cause = Cause.ABANDONED
    elif course.ending is Ending.TOO_UNCLEAR and spoilt > 1:
        cause = Cause.SOUND
    elif course.voice.pooled < policy.voice_threshold and course.ending is not Ending.TOO_UNCLEAR:
        cause = Cause.SOUND if noisy else Cause.VOICE
    elif course.challenges.count(False) > list(course.answers.values()).count(False):
        cause = Cause.CHALLENGE
    elif course.ending in (Ending.STILL_UNSURE, Ending.NOT_THE_OWNER):
        cause = Cause.CHALLENGE if all(course.answers.values()) else Cause.ANSWERS
    else:
        cause = Cause.ANSWERS
    return Diagnosis(cause, sign)


def _sign(course: Course, policy: Policy, hindrance: Hindrance | None) -> Sign:
    rights = list(course.answers.values())
    if course.voice.pooled <= _PLAINLY_ANOTHER:
        return Sign.LEAKED if rights and all(rights) else Sign.STRANGER
    if course.voice.pooled >= policy.voice_threshold:
        return Sign.GUESSED if rights.count(False) > 1 and not any(rights) else Sign.NONE
    return Sign.NEW_MICROPHONE if hindrance is Hindrance.NEW_MICROPHONE else Sign.NONE
