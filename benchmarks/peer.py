"""The pipeline that a developer would assemble: faster-whisper, rapidfuzz and a speaker model.

It needs an environment of its own, since faster-whisper pins an older `tokenizers`:

    python -m venv peer && peer/bin/pip install faster-whisper rapidfuzz kaldi-native-fbank

WHISPER is `small`, which faster-whisper downloads, or a folder from `python -m tests.ctranslate`.
Run as `peer/bin/python benchmarks/peer.py WHISPER [CAMPPLUS]`, it reads a JSON line for each clip,
{"path", "language", "enrolled": [texts]}, and answers with {"text", "matches", "seconds"}. The
seconds run from samples in hand to the verdicts and the embedding. `Peer` does that from Python.
"""

import json
import os
import re
import subprocess
import sys
import time
import unicodedata

THRESHOLD = 85
"""The least rapidfuzz ratio that matches. Figures must be equal, or one digit off would pass."""
DIGIT_NAMES = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
FIGURES = {
    name: str(n) for names in (DIGIT_NAMES, "零一二三四五六七八九") for n, name in enumerate(names)
}


class Peer:
    """The pipeline in its own process, which sleeps between clips."""

    def __init__(self, python, whisper, campplus=None):
        command = [python, __file__, whisper, *([campplus] if campplus else [])]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def hear(self, path, language, enrolled):
        request = {"path": str(path), "language": language, "enrolled": enrolled}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def matches(heard, enrolled):
    from rapidfuzz import fuzz

    heard, enrolled = normalised(heard), normalised(enrolled)
    if all(word.isdigit() for word in enrolled):
        return "".join(filter(str.isdigit, heard)) == "".join(enrolled)
    if any(len(word) > 1 and word.isdigit() for word in enrolled):
        return sorted(heard) == sorted(enrolled)
    return fuzz.ratio("".join(heard), "".join(enrolled)) >= THRESHOLD


def normalised(text):
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", unicodedata.normalize("NFKC", text).lower())
    return [FIGURES.get(word, word) for word in re.findall(r"[a-z']+|\d+|\w", text)]


def speaker_model(path):
    import kaldi_native_fbank as kaldi
    import numpy as np
    import onnxruntime

    network = onnxruntime.InferenceSession(path)
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80

    def embed(samples):
        bank = kaldi.OnlineFbank(options)
        bank.accept_waveform(16_000, samples.tolist())
        frames = np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])
        return network.run(None, {"x": (frames - frames.mean(axis=0))[None]})

    return embed


def serve(whisper, campplus=None):
    from faster_whisper import WhisperModel, decode_audio

    model = WhisperModel(whisper, compute_type="int8", cpu_threads=2)
    embed = speaker_model(campplus) if campplus else None
    for line in sys.stdin:
        request = json.loads(line)
        samples = decode_audio(request["path"])
        start = time.perf_counter()
        language = "zh" if request["language"] == "yue" else "en"
        segments, _ = model.transcribe(samples, language, beam_size=1, temperature=0)
        text = "".join(segment.text for segment in segments).strip()
        verdicts = [matches(text, enrolled) for enrolled in request["enrolled"]]
        if embed:
            embed(samples)
        seconds = time.perf_counter() - start
        print(json.dumps({"text": text, "matches": verdicts, "seconds": seconds}), flush=True)


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    serve(*sys.argv[1:])
