"""Why the recogniser runs on onnxruntime: the same model, window, clips and work in CTranslate2.

    python -m benchmarks.runtimes SHARED CTRANSLATE2_MODEL

The second folder comes from `python -m tests.ctranslate`.
"""

import statistics
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import ctranslate2
import numpy as np

from dialogauth.answers.asr.features import log_mel
from dialogauth.answers.asr.transcription import Transcriber
from dialogauth.answers.asr.whisper import Whisper
from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import RATE
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import chosen_recogniser

CLIPS, TOKENS, FRAMES = 10, 10, 320
RIVALS = [(f"1, 5, 2, {digit}, 7.", "en") for digit in range(8)]
times = defaultdict(list)


@contextmanager
def timed(*name):
    start = time.perf_counter()
    yield
    times[name].append(1000 * (time.perf_counter() - start))


def ours(whisper, samples):
    with timed("encode", "onnxruntime"):
        sound = whisper.encode(samples)
    with timed("language", "onnxruntime"):
        transcriber = Transcriber(whisper, sound)
    decoder, text = whisper.decoder(sound), whisper.prefixes["en"]
    with timed("ten tokens", "onnxruntime"):
        for _ in range(TOKENS):
            text += (int(decoder.after([text])[0][: whisper.end].argmax()),)
    with timed("eight rivals", "onnxruntime"):
        transcriber.force(RIVALS)


def theirs(model, whisper, samples):
    view, prefix = ctranslate2.StorageView.from_array, list(whisper.prefixes["en"])
    with timed("encode", "CTranslate2"):
        sound = model.encode(view(log_mel(samples, 80, FRAMES)[None]))
    with timed("language", "CTranslate2"):
        model.detect_language(sound)
    with timed("ten tokens", "CTranslate2"):
        # It takes half of `max_length` as the number of new tokens.
        limits = {"max_length": 2 * TOKENS, "suppress_tokens": [whisper.end]}
        model.generate(sound, [prefix], beam_size=1, **limits)
    with timed("eight rivals", "CTranslate2"):
        copies = np.repeat(np.array(sound), len(RIVALS), axis=0)
        texts = [list(whisper.tokens(f" {text}")) for text, _ in RIVALS]
        model.align(view(copies), prefix[:-1], texts, FRAMES)


def main(shared, converted):
    clips = read_manifest(Path(shared, "corpus/dev/manifest.tsv"))
    sounds = (read_audio(clip.path).samples for clip in clips if clip.set == "numbers")
    recordings = [sound[: 3 * RATE] for sound in sounds if len(sound) >= 3 * RATE][:CLIPS]
    whisper = Whisper(chosen_recogniser(Home()).folder, threads=2)
    for samples in recordings:
        ours(whisper, samples)
    model = ctranslate2.models.Whisper(converted, compute_type="int8", intra_threads=2)
    for samples in recordings:
        theirs(model, whisper, samples)
    for (step, runtime), taken in sorted(times.items()):
        print(f"{step:13} {runtime:12} {statistics.median(taken):4.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
