"""The background speech for training, in sessions of about one enrolment's length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from dialogauth.audio.quality import Speech
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.augmentation import Channel
from dialogauth.evaluation.trials import by_speaker, read_speech

_USUAL: Seconds = 25
_ENOUGH: Seconds = 8.5
_FEWEST_CLIPS = 3
_FEWEST_SPEAKERS = 20


@dataclass(frozen=True, eq=False)
class BackgroundSession:
    speaker: str
    group: tuple[str, str]
    """The set and the gender: people who share both are each other's impostors."""
    speeches: Sequence[Speech]

    @property
    def can_enrol(self) -> bool:
        """A few single words make no voiceprint, yet show how words differ."""
        return sum(speech.seconds for speech in self.speeches) >= _ENOUGH

    def through(self, channel: Channel, random: Generator) -> Self:
        carried = [replace(s, samples=channel.apply(s.samples, random)) for s in self.speeches]
        return replace(self, speeches=carried)


def seeded(*purpose: int) -> Generator:
    """Each piece of work has its own stream, so the order of threads changes nothing."""
    return np.random.default_rng(purpose)


def draw_channels(
    sessions: Sequence[BackgroundSession], seed: int, **options: Sequence[str]
) -> list[Channel]:
    """A pool to choose from, since making a noise takes longer than applying it."""
    talkers = [session.speeches[0].samples for session in sessions if session.can_enrol]
    return on_all_cores(
        lambda number: Channel.draw(seeded(seed, number), talkers, **options),
        range(len(talkers)),
        "Drawing channels",
    )


def read_background(clips: Sequence[Clip]) -> list[BackgroundSession]:
    def split(own: list[Clip]) -> list[BackgroundSession]:
        speeches = [speech for speech in map(read_speech, own) if speech]
        seconds = sum(speech.seconds for speech in speeches)
        count = min(max(1, round(seconds / _USUAL)), len(speeches) // _FEWEST_CLIPS)
        group = own[0].set, own[0].gender
        return [
            BackgroundSession(own[0].speaker, group, speeches[first::count])
            for first in range(count)
        ]

    speakers = by_speaker(clips, Role.BACKGROUND).values()
    found = on_all_cores(split, speakers, "Reading the background")
    sessions = [session for own in found for session in own]
    usable = {session.speaker for session in sessions if session.can_enrol}
    if len(usable) < _FEWEST_SPEAKERS:
        raise BadInput(
            f"Training needs {_FEWEST_SPEAKERS} background speakers, each with {_FEWEST_CLIPS} "
            f"clips and {_ENOUGH} s of speech, but has {len(usable)}. "
            "Add more, or use --refit to fit only the calibration."
        )
    return sessions
