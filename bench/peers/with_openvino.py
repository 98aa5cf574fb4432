"""The ONNX graph of the `bilstm` recipe in OpenVINO."""

from typing import Any

import numpy as np
import openvino

from with_onnxruntime import build_graph
from workload import Batch, Floats, Workload


def compile_graph(graph: bytes, threads: int, fp32: bool = True) -> Any:
    """In fp32, or else in whatever OpenVINO chooses for the processor."""
    core = openvino.Core()
    settings: dict[str, Any] = {"INFERENCE_NUM_THREADS": threads}
    if fp32:
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    return core.compile_model(core.read_model(graph), "CPU", settings)


class Predictor:
    def __init__(self, workload: Workload, threads: int, fp32: bool = True) -> None:
        self.compiled = compile_graph(build_graph(workload.weights), threads, fp32)

    def __call__(self, batch: Batch) -> Floats:
        inputs = {"tokens": batch.tokens, "lengths": batch.lengths.astype(np.int32)}
        probabilities: Floats = self.compiled(inputs, share_inputs=True)[0][:, 0]
        return probabilities
