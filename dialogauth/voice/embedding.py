"""CAM++ speaker embeddings (3D-Speaker, Apache-2.0), through onnxruntime."""

from pathlib import Path

import numpy as np

from dialogauth.audio.onnx_runtime import open_session
from dialogauth.audio.utterance import RATE, Samples
from dialogauth.domain.errors import Unavailable
from dialogauth.domain.profile import SPEAKER_MODEL_FILE
from dialogauth.voice.gmm import Floats
from dialogauth.voice.supervector import unit

_REMEDY = "Fetch it with `dialogauth models fetch`."
_SAME_MODEL = 0.995
_SHORTEST = RATE // 4
_LONGEST = 8 * RATE
"""The network's memory grows with its input, so longer speech is embedded in pieces."""


class Embedder:
    def __init__(self, models: Path) -> None:
        self.path = models / SPEAKER_MODEL_FILE
        if not self.path.is_file():
            raise Unavailable(f"The speaker model {self.path} is missing. {_REMEDY}")
        try:
            self._network = open_session(self.path)
            self.probe = self.embed(_probe_signal())
        except Exception:  # onnxruntime's errors have no narrower base.
            raise Unavailable(f"The speaker model {self.path} is damaged. {_REMEDY}") from None

    def require_probe(self, expected: Floats) -> None:
        """Exports of the same weights differ in bytes, so a probe embedding identifies them."""
        if self.probe.shape != expected.shape or not self.probe @ expected > _SAME_MODEL:
            raise Unavailable(f"{self.path} is not the model that dialogauth knows. {_REMEDY}")

    def embed(self, samples: Samples) -> Floats:
        """Give a vector of unit length."""
        sound = np.resize(samples, max(len(samples), _SHORTEST))
        pieces = np.array_split(sound, -(-len(sound) // _LONGEST))
        return unit(np.sum([self._embed_whole(piece) for piece in pieces], axis=0))

    def _embed_whole(self, samples: Samples) -> Floats:
        bank = _filter_bank(samples)
        (embeddings,) = self._network.run(None, {"x": (bank - bank.mean(axis=0))[None]})
        return unit(np.asarray(embeddings[0], np.float32))


def _filter_bank(samples: Samples) -> Floats:
    import kaldi_native_fbank as kaldi

    options = kaldi.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(RATE, samples.tolist())
    bank.input_finished()
    return np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])


def _probe_signal() -> Samples:
    """The probe signal: a second of a gliding, swelling buzz."""
    time = np.arange(RATE) / RATE
    phase = 120 * time + 40 * time**2
    return np.asarray((phase % 1 - 0.5) * (0.6 + 0.4 * np.sin(25 * time)), np.float32)
