"""A converted Whisper model: its two networks and its tokens."""

import json
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dialogauth.answers.asr.decoder import POSITION_IDS, Decoder, EncoderOutput, Tokens
from dialogauth.answers.asr.features import FRAMES_PER_SECOND, log_mel
from dialogauth.audio.onnx_runtime import OnnxSession, open_session
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.questions import Language

LONGEST_WINDOW: Seconds = 30
_SILENCE_AFTER: Seconds = 0.2
_MOST_THREADS = 4
CANTONESE_CONTEXT = "佢唔喺度。我哋嘅嘢。"
"""After words in written Cantonese, Whisper writes what it hears and does not translate it into
standard Chinese. They are the same for every question, and they answer none."""
WORD_CONTEXT = " Hinge. Quotient. Gravel. Sluice."
"""After a list of words, Whisper takes a blurred sound for one more, and not for "Okay" or "Thank
you". These too are the same for every question."""


class Whisper:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._encoder = open_network(folder / "encoder.onnx", threads)
        self._decoder = open_network(folder / "decoder.onnx", threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._bands = json.loads((folder / "config.json").read_bytes())["num_mel_bins"]
        generation = json.loads((folder / "generation_config.json").read_bytes())
        self.start, self.end = self.tokens("<|startoftranscript|><|endoftext|>")
        # Only the large-v3 models have a token for Cantonese.
        chinese = "yue" if "<|yue|>" in generation["lang_to_id"] else "zh"
        self.tags: dict[Language, int] = {
            "en": self.tokens("<|en|>")[0],
            "yue": self.tokens(f"<|{chinese}|>")[0],
        }
        # "No speech" is the token before "no timestamps"; its name differs between checkpoints.
        self.no_speech = self.tokens("<|notimestamps|>")[0] - 1
        task = self.tokens("<|transcribe|><|notimestamps|>")
        context = self.tokens(f"<|startofprev|>{CANTONESE_CONTEXT}")
        self.prefixes: dict[Language, Tokens] = {
            "en": (self.start, self.tags["en"], *task),
            "yue": (*context, self.start, self.tags["yue"], *task),
        }
        listed = self.tokens(f"<|startofprev|>{WORD_CONTEXT}")
        self.word_prefixes: dict[Language, Tokens] = {
            **self.prefixes,
            "en": (*listed, *self.prefixes["en"]),
        }
        self.suppressed: NDArray[np.float32] = np.zeros(self.end + 1, np.float32)
        self.suppressed[[id_ for id_ in generation["suppress_tokens"] if id_ < self.end]] = -np.inf

    def tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def text(self, tokens: Tokens) -> str:
        return self._tokenizer.decode(list(tokens))

    def encode(self, samples: Samples) -> EncoderOutput:
        return encode(self._encoder, samples, self._bands)

    def decoder(self, encoded: EncoderOutput) -> Decoder:
        return Decoder(self._decoder, encoded)


def encode(encoder: OnnxSession, samples: Samples, bands: int) -> EncoderOutput:
    seconds = min(len(samples) / RATE + _SILENCE_AFTER, LONGEST_WINDOW)
    position_ids = np.arange(int(seconds * FRAMES_PER_SECOND / 2))
    mel = log_mel(samples, bands, 2 * len(position_ids))
    names = [output.name for output in encoder.get_outputs()]
    return dict(
        zip(names, encoder.run(names, {"mel": mel[None], POSITION_IDS: position_ids}), strict=True)
    )


def open_network(path: Path, threads: int | None = None) -> OnnxSession:
    return open_session(path, threads or min(os.cpu_count() or 1, _MOST_THREADS))
