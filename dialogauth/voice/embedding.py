"""CAM++ speaker embeddings (3D-Speaker, Apache-2.0), through onnxruntime."""

from pathlib import Path

import numpy as np

from dialogauth.audio.utterance import RATE, Samples
from dialogauth.domain.errors import Unavailable
from dialogauth.voice.gmm import Floats

MODEL_FILE = "campplus.onnx"
_REMEDY = "Fetch it with `dialogauth models fetch`."


class Embedder:
    def __init__(self, models: Path) -> None:
        import onnxruntime

        self.path = models / MODEL_FILE
        if not self.path.is_file():
            raise Unavailable(f"The speaker model {self.path} is missing. {_REMEDY}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._network = onnxruntime.InferenceSession(self.path, options)
            self.probe = self.embed(_probe_signal())
        except Exception:  # onnxruntime's errors have no narrower base.
            raise Unavailable(f"The speaker model {self.path} is damaged. {_REMEDY}") from None

    def embed(self, samples: Samples) -> Floats:
        bank = _filter_bank(samples)
        (embeddings,) = self._network.run(None, {"x": (bank - bank.mean(axis=0))[None]})
        return np.asarray(embeddings[0], np.float32)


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
    """A second of a gliding, swelling buzz."""
    time = np.arange(RATE) / RATE
    phase = 120 * time + 40 * time**2
    return np.asarray((phase % 1 - 0.5) * (0.6 + 0.4 * np.sin(25 * time)), np.float32)
