"""Making sound. Each call sounds for as long as its result is iterated over."""

import subprocess
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dialogauth.audio.sound_process import Launch
from dialogauth.audio.synthesis import NoSpeechEngine as NoSpeechEngine
from dialogauth.audio.synthesis import Synthesiser
from dialogauth.domain.errors import BadInput
from dialogauth.domain.questions import Language
from dialogauth.domain.sound import SoundFault

if TYPE_CHECKING:
    from dialogauth.audio.utterance import Utterance

Sounding = Generator[None, None, None]
_TICK = 0.02


class Loudspeaker:
    def __init__(self, launch: Launch = subprocess.Popen) -> None:
        self._launch, self._synthesiser = launch, Synthesiser(launch)

    @property
    def can_speak(self) -> bool:
        return self._synthesiser.available

    def say(self, text: str, language: Language, recording: str | None = None) -> Sounding:
        """A recording of the text is preferred, if it can be played."""
        if recording:
            from dialogauth.audio.files import read_audio

            with suppress(BadInput, SoundFault):
                return (yield from self.play(read_audio(Path(recording))))
        with closing(self._synthesiser.say(text, language)) as speaking:
            for _ in speaking:
                yield
                time.sleep(_TICK)
        return None

    def beep(self) -> Sounding:
        from dialogauth.audio.playback import tone

        with suppress(SoundFault):
            yield from self.play(tone())

    def play(self, utterance: "Utterance") -> Sounding:
        from dialogauth.audio.playback import Playback

        with Playback(self._launch) as playback:
            playback.start(utterance)
            while playback.playing:
                yield
                time.sleep(_TICK)
