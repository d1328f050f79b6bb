"""Exports of CAM++ differ in how they average each segment, and all must pass the probe."""

import onnx

from dialogauth.voice.embedding import SPEAKER_MODEL_FILE
from dialogauth.voice.engine import load_engine

SEGMENT = 100


def graft_average_pools(graph):
    """Replace each padded sum over a count with the node that PyTorch exports for it."""
    grafts = 0
    for node in graph.node:
        if node.name.endswith("/cam_layer/ReduceMean"):
            features = node.input[0]
        elif node.name.endswith("/cam_layer/Div"):
            options = {"kernel_shape": [SEGMENT], "strides": [SEGMENT], "pads": [0, 0]}
            node.CopyFrom(
                onnx.helper.make_node(
                    "AveragePool",
                    [features],
                    node.output,
                    ceil_mode=1,
                    count_include_pad=1,
                    **options,
                )
            )
            grafts += 1
    return grafts


def test_an_export_that_pools_with_ceil_mode_passes_the_probe(shared, tmp_path):
    """Before 1.29, onnxruntime divides a last, short segment by the length of a whole one."""
    model = onnx.load(shared / "models" / SPEAKER_MODEL_FILE)
    assert graft_average_pools(model.graph) == 52
    onnx.save(model, tmp_path / SPEAKER_MODEL_FILE)
    assert load_engine("gmm+neural", tmp_path).name == "gmm+neural"
