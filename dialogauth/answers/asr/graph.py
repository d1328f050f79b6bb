"""Writing an ONNX graph, with its weights streamed to a file beside it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Floats = NDArray[np.float32]
Operand = str | NDArray[Any]
"""The name of a value, or a constant. An empty name leaves an optional input out."""
INTEGER = onnx.TensorProto.INT64
FLOAT = onnx.TensorProto.FLOAT

_RUNTIME = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "MatMulNBits", "MultiHeadAttention"}
_PAGE = 4096
_BLOCK = 128
_NO_OVERFLOW = 64
"""Without VNNI, a processor adds two products of a weight and a byte in 16 bits."""


class Graph:
    """Each method adds nodes, and gives the name of the value that they compute."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._graph = helper.make_graph([], "whisper", [], [])

    def input(self, name: str, kind: int = FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self.node("Identity", value, outputs=[name])
        self._graph.output.append(helper.make_tensor_value_info(name, FLOAT, None))

    def node(
        self,
        operator: str,
        *inputs: Operand,
        outputs: Sequence[str] = (),
        **attributes: Any,
    ) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = outputs or [f"value{len(self._graph.node)}"]
        domain = _RUNTIME if operator in _RUNTIME_OPERATORS else ""
        self._graph.node.append(
            helper.make_node(operator, names, outputs, domain=domain, **attributes)
        )
        return outputs[0]

    def per_tensor_matmul(self, rows: str, matrix: Floats, bias: Floats) -> str:
        """Multiply in 8 bits with one scale for all the rows: twice as fast when they are many."""
        levels, scales = _rounded(matrix, _NO_OVERFLOW)
        return self.node("DynamicQuantizeMatMul", rows, levels.astype(np.int8).T, scales, "", bias)

    def blockwise_matmul(self, rows: str, matrix: Floats, bias: Floats) -> str:
        """Multiply in 8 bits with a scale for each block, so that no row affects another."""
        outputs, inputs = matrix.shape
        levels, scales = _rounded(matrix.reshape(outputs, -1, _BLOCK), 127)
        operands = (rows, (levels + 128).astype(np.uint8), scales, "", "", bias)
        return self.node(
            "MatMulNBits",
            *operands,
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,
        )

    def save(self, path: Path) -> None:
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(self._graph, opset_imports=versions, ir_version=10)
        path.write_bytes(model.SerializeToString())

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        if value.nbytes < _PAGE:
            tensor = numpy_helper.from_array(value, name)
        else:
            kind = helper.np_dtype_to_tensor_dtype(value.dtype)
            tensor = onnx.TensorProto(
                name=name, dims=value.shape, data_type=kind, data_location=onnx.TensorProto.EXTERNAL
            )
            # The runtime maps each weight from the file, so each starts on a page.
            self._weights.write(bytes(-self._weights.tell() % _PAGE))
            place = {
                "location": Path(self._weights.name).name,
                "offset": self._weights.tell(),
                "length": self._weights.write(value.tobytes()),
            }
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
        self._graph.initializer.append(tensor)
        return name


@contextmanager
def graph_in(path: Path) -> Iterator[Graph]:
    with path.with_suffix(".weights").open("wb") as weights:
        graph = Graph(weights)
        yield graph
    graph.save(path)


def _rounded(values: Floats, top: int) -> tuple[Floats, Floats]:
    scales = np.abs(values).max(axis=-1) / top + 1e-12
    return np.rint(values / scales[..., None]), scales
