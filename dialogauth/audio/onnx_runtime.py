"""The one place that imports onnxruntime, so that its telemetry is always off."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import onnxruntime

OnnxSession: TypeAlias = "onnxruntime.InferenceSession"

_FATAL_ONLY = 4


def open_session(path: Path, threads: int = 1) -> OnnxSession:
    # The import itself stores a device id and starts to report, so no later call can stop it.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _FATAL_ONLY
    # Every call has another shape, so a remembered layout would only hold memory.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options)
