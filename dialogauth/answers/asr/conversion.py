"""Turning a Whisper checkpoint into two 8-bit ONNX graphs, without torch."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from dialogauth.answers.asr.graph import graph_in
from dialogauth.answers.asr.network import DecoderWriter, EncoderWriter
from dialogauth.answers.asr.silence import Silence, summarise
from dialogauth.answers.asr.whisper import LONGEST_WINDOW, encode, open_network
from dialogauth.audio.utterance import RATE

_COPIED = ("config.json", "generation_config.json", "tokenizer.json")
CHECKPOINT_FILES = (*_COPIED, "model.safetensors")


def convert(checkpoint: Path, target: Path) -> None:
    """Read a folder in the hub's layout, one weight at a time, and fill the folder `target`."""
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        silences = _encode_silence(checkpoint, Path(scratch) / "plain.onnx")
    with graph_in(target / "encoder.onnx") as graph:
        EncoderWriter(checkpoint, graph).write(silences)
    with graph_in(target / "decoder.onnx") as graph:
        DecoderWriter(checkpoint, graph).write()
    for name in _COPIED:
        shutil.copyfile(checkpoint / name, target / name)


def _encode_silence(checkpoint: Path, encoder: Path) -> dict[str, Silence]:
    with graph_in(encoder) as graph:
        EncoderWriter(checkpoint, graph).write_plain()
    bands = json.loads((checkpoint / "config.json").read_bytes())["num_mel_bins"]
    seen = encode(open_network(encoder), np.zeros(int(LONGEST_WINDOW * RATE), np.float32), bands)
    layers = {name.rpartition(".")[0] for name in seen}
    return {layer: summarise(seen[f"{layer}.k"], seen[f"{layer}.v"]) for layer in layers}
