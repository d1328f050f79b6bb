"""What a person at the terminal waits for, timed on real logins through a virtual microphone.

    python -m benchmarks.screen MODELS [--logins N] [--cantonese]

MODELS is a model folder; with campplus.onnx in it the engine is gmm+neural. It needs PulseAudio
and the corpus, as the tests do.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from dialogauth import Authenticator, Utterance, enrol_from_script
from dialogauth.answers.parsing.spelling import spell_digits
from dialogauth.audio.files import to_flac
from dialogauth.audio.utterance import RATE
from dialogauth.domain.profile import Recording
from dialogauth.service.admin.users import unlock
from dialogauth.service.home import Home
from dialogauth.service.scripts.format import ScriptWriter
from tests.spliced import cantonese
from tests.support import SHARED
from tests.terminal import ANSWERS, OWNER, enrol_owner, next_prompt, start
from tests.virtual_microphone import Speaker, VirtualMicrophone

READING_TIME = 1.0
"""Seconds between a question appearing and its answer starting."""


class CantoneseSpeaker:
    """One man's syllables, joined."""

    def digits(self, digits):
        return self._say(spell_digits(digits, "yue"))

    def enrol(self, home):
        script = ScriptWriter(home.folder.with_name("script"), "mei")
        for question, digits in ANSWERS.items():
            secret = home.bank.secret(question, digits)
            script.add_answer(question, self._recording(self.digits(digits)), secret, "yue")
        for text in home.bank.readings["yue"]:
            # Tagged so that prompts are shown in English too, which is what the driver reads.
            script.add_speech(self._recording(self._say(re.sub(r"\W", "", text))), "en")
        home.change_settings(challenge="digits", interface="en")
        enrol_from_script(Authenticator(home), "mei", script.path)

    def _say(self, text):
        return cantonese(text, SHARED / "cantonese-syllables").samples

    def _recording(self, samples):
        return Recording(to_flac(Utterance(samples)))


def seconds_to_last_sound(samples):
    """Speech ends where it last comes within 30 dB of its peak."""
    return np.flatnonzero(np.abs(samples) > np.abs(samples).max() / 30)[-1] / RATE


def peak_megabytes(process):
    """The peak memory of a process and the child that records for it."""
    tasks = Path(f"/proc/{process}/task").glob("*/children")
    children = [child for task in tasks for child in task.read_text().split()]
    status = Path(f"/proc/{process}/status").read_text()
    # A child that has ended has no such line.
    own = sum(map(int, re.findall(r"VmHWM:\s+(\d+)", status))) * 1024 / 1e6
    return own + sum(map(peak_megabytes, children))


def time_login(microphone, speaker, figures):
    began = time.monotonic()
    with start("login", "mei") as terminal:
        number, digits = 1, next_prompt(terminal, 1)
        figures["Command to first question (s)"].append(time.monotonic() - began)
        while digits:
            kind = "fresh digits" if "Say these digits" in terminal.screen else "a profile answer"
            ready = time.monotonic() + READING_TIME
            while time.monotonic() < ready:
                terminal.read()
            sound = speaker.digits(digits)
            ended = time.monotonic() + seconds_to_last_sound(sound)
            with microphone.start_saying(sound):
                number += 1
                digits = next_prompt(terminal, number)
                figures[f"End of {kind} to next screen (s)"].append(time.monotonic() - ended)
                if digits is None:
                    figures["Peak memory (MB)"].append(peak_megabytes(terminal.child.pid))
        return terminal.finish() == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("--logins", type=int, default=10)
    parser.add_argument("--cantonese", action="store_true")
    options = parser.parse_args()
    figures, accepted = defaultdict(list), 0
    speaker = CantoneseSpeaker() if options.cantonese else Speaker(OWNER)
    with tempfile.TemporaryDirectory() as scratch, VirtualMicrophone() as microphone:
        home = Home(Path(scratch, "home"), options.models)
        if options.cantonese:
            speaker.enrol(home)
        else:
            enrol_owner(home.folder, home.models)
        folders = {"DIALOGAUTH_HOME": str(home.folder), "DIALOGAUTH_MODELS": str(home.models)}
        os.environ.update(microphone.env | folders)
        for _ in range(options.logins):
            accepted += time_login(microphone, speaker, figures)
            unlock(home, "mei")
        print(f"{home.store.profile('mei').engine}: {accepted} of {options.logins} accepted\n")
    print("| Measure | Median | Least | Most | Count |\n|---|---|---|---|---|")
    for name, values in figures.items():
        spread = (statistics.median(values), min(values), max(values))
        cells = (f"{value:.2f}" if value < 10 else f"{value:.0f}" for value in spread)
        print(f"| {name} | {' | '.join(cells)} | {len(values)} |")


if __name__ == "__main__":
    main()
