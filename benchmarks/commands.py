"""Each command as a whole process, at its usual size and at ten times it.

    python -m benchmarks.commands MODELS [RUNS]

The recordings are from the corpus's `dev` part, as the tests find it.
"""

import os
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tomlkit

from benchmarks.store import describe, measure
from dialogauth import Home, Utterance, read_audio
from dialogauth.audio.files import to_flac
from dialogauth.audio.utterance import RATE
from tests.support import ROOT, dev_clips

CHECK = "check-answer --question staff-id --enrolled 58261"
JOBS = {
    "`--help`": ["--help"],
    "`questions`: 30, and 200 more": ["questions", "questions bank.toml"],
    "`check-answer --heard`: 20 and 200 words": [
        f"{CHECK} --heard '{'well it is five eight two six one I think ' * times}'"
        for times in (2, 20)
    ],
    "`check-answer --audio`: 3 s and 29 s": [f"{CHECK} --audio {s}.flac" for s in (3, 29)],
    "`enrol --script`: 1 and 10 minutes": [
        f"enrol u{s} --replace --script {s}.toml" for s in (60, 600)
    ],
    "`users rebuild`: 1 and 10 minutes": [f"users rebuild u{s}" for s in (60, 600)],
    "`replay`": [f"replay {ROOT}/profiles/sam/owner.toml"],
    "`models verify`": ["models verify"],
    "`demo`": ["demo"],
}


def prepare(folder):
    clips = dev_clips(set="sessions", role="enrol")[:300]
    speech = np.concatenate([read_audio(clip["path"]).samples for clip in clips])
    for seconds in (3, 29, 60, 600):
        (folder / f"{seconds}.flac").write_bytes(to_flac(Utterance(speech[: seconds * RATE])))
        script = {
            "answer": [{"question": "staff-id", "value": "58261"}],
            "speech": [{"audio": [f"{seconds}.flac"]}],
        }
        (folder / f"{seconds}.toml").write_text(tomlkit.dumps(script))
    wording = {"en": "Which word?", "yue": "邊個字？"}
    questions = [
        {
            "id": f"own-{n}",
            "kind": "text",
            "ask": wording,
            "ask-long": wording,
            "guessability": 0.01,
        }
        for n in range(200)
    ]
    (folder / "bank.toml").write_text(tomlkit.dumps({"question": questions}))


def main(models, runs="3"):
    os.environ["DIALOGAUTH_MODELS"] = str(Path(models).absolute())
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        # In a separate process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(prepare, home.folder).result()

        def run(command):
            return measure(["-m", "dialogauth", *shlex.split(command)], home)

        run(f"enrol sam --script {ROOT}/profiles/sam/enrol.toml")
        print("| Command | Usual size | Ten times it |\n|---|---|---|")
        for label, commands in JOBS.items():
            cells = [describe([run(command) for _ in range(int(runs))]) for command in commands]
            print(f"| {label}", *[*cells, ""][:2], sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
