"""From an answer's sound in hand to its evidence, side by side with the peer.

    python -m benchmarks.verdict MODELS PEER_PYTHON WHISPER [RUNS]

MODELS is a model folder that holds campplus.onnx. See peer.py for the next two arguments.
The clips are from the corpus's `dev` part, as the tests find it.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.peer import Peer
from dialogauth import Ask, Authenticator, Home, read_audio
from dialogauth.audio.quality import assess
from dialogauth.domain.evidence import MATCH
from dialogauth.domain.profile import Profile
from tests.support import dev_clips

CLIPS = 12
SOURCES = {
    "English digits": ("digits", "staff-id"),
    "English sentence": ("accented", "favourite-film"),
    "Cantonese phrase": ("cantonese", "favourite-film"),
}


def three_second_clips(corpus_set):
    clips = [
        clip
        for clip in dev_clips(set=corpus_set, role="test")
        if clip["text"] and abs(float(clip["seconds"]) - 3) < 0.5
    ]
    return clips[:: len(clips) // CLIPS][:CLIPS]


def ours(authenticator, engine_name, clip, question_id):
    """Give a function that judges the clip as a login would, and says whether it matched."""
    engine, bank = authenticator.engine(engine_name), authenticator.home.bank
    utterance = read_audio(clip["path"])
    voiceprint = engine.enrol([assess(utterance)]).to_bytes()
    secrets = {question_id: bank.secret(question_id, clip["text"])}
    about = (engine.name, engine.fingerprint, voiceprint, 0, "script", datetime.now(UTC))
    examiner = authenticator.examiner(Profile("timed", (clip["language"],), secrets, *about))

    def judge():
        began = time.perf_counter()
        hearing = examiner.analyse(utterance, Ask(bank.question(question_id)))
        examiner.llr([hearing.voice])
        return time.perf_counter() - began, hearing.verdict == MATCH

    return judge


def theirs(peer, clip):
    def judge():
        heard = peer.hear(clip["path"], clip["language"], [clip["text"]])
        return heard["seconds"], heard["matches"][0]

    return judge


def main(models, python, whisper, runs="3"):
    with (
        tempfile.TemporaryDirectory() as home,
        Peer(python, whisper, Path(models, "campplus.onnx")) as peer,
    ):
        authenticator = Authenticator(Home(Path(home), Path(models)))
        theirs(peer, dev_clips()[0])()
        print("| Answer | System | Median, s | Runs' medians | Slowest | Times faster | Matched |")
        print("|---|---|---|---|---|---|---|")
        for label, (corpus_set, question) in SOURCES.items():
            seconds, matched = defaultdict(lambda: defaultdict(list)), defaultdict(int)
            for clip in three_second_clips(corpus_set):
                systems = {"peer": theirs(peer, clip)}
                systems |= {
                    e: ours(authenticator, e, clip, question) for e in ("gmm", "gmm+neural")
                }
                # The systems take turns, so that a busy moment slows them alike.
                for run in range(int(runs)):
                    for name, judge in systems.items():
                        took, right = judge()
                        seconds[name][run].append(took)
                        matched[name] += right and run == 0
            medians = {
                name: sorted(map(statistics.median, by_run.values()))
                for name, by_run in seconds.items()
            }
            for name, each in medians.items():
                median, slowest = statistics.median(each), max(map(max, seconds[name].values()))
                print(
                    f"| {label} | {name} | {median:.3f} | {each[0]:.3f} to {each[-1]:.3f} "
                    f"| {slowest:.2f} | {statistics.median(medians['peer']) / median:.1f} "
                    f"| {matched[name]} of {CLIPS} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
