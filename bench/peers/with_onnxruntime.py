"""The `bilstm` recipe as an ONNX graph around the standard LSTM operator."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

import with_gatework
from workload import Batch, Floats, Workload


def in_onnx_order(values: Floats) -> Floats:
    """[directions x 4H x ...], from the gate order i, f, g, o to i, o, f, g."""
    i, f, g, o = np.split(values, 4, axis=1)
    return np.concatenate([i, o, f, g], axis=1)


def build_graph(weights: dict[str, Floats]) -> bytes:
    hidden = weights["lstm1.recurrent_weights"].shape[1] // 4
    bias = in_onnx_order(weights["lstm1.bias"].reshape(2, -1))
    constants = {name: weights[name] for name in weights if name.startswith(("embedding", "dense"))}
    constants |= {
        "W": in_onnx_order(weights["lstm1.input_weights"].T.reshape(2, 4 * hidden, -1)),
        "R": in_onnx_order(
            weights["lstm1.recurrent_weights"].reshape(2, hidden, -1).swapaxes(1, 2)
        ),
        "B": np.concatenate([bias, np.zeros_like(bias)], axis=1),
    }
    node = helper.make_node
    nodes = [
        node("Gather", ["embedding1.table", "tokens"], ["x"]),
        node(
            "LSTM",
            ["x", "W", "R", "B", "lengths"],
            ["", "h"],
            hidden_size=hidden,
            direction="bidirectional",
        ),
        node("Transpose", ["h"], ["h_by_text"], perm=[1, 0, 2]),
        node("Flatten", ["h_by_text"], ["joined"]),
        node("Gemm", ["joined", "dense1.weights", "dense1.bias"], ["dense"]),
        node("Relu", ["dense"], ["active"]),
        node("Gemm", ["active", "dense2.weights", "dense2.bias"], ["logit"]),
        node("Sigmoid", ["logit"], ["probability"]),
    ]
    graph = helper.make_graph(
        nodes,
        "bilstm",
        [
            helper.make_tensor_value_info("tokens", TensorProto.INT64, ["steps", "texts"]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
        ],
        [helper.make_tensor_value_info("probability", TensorProto.FLOAT, ["texts", 1])],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return bytes(model.SerializeToString())


def in_int8(graph: bytes) -> bytes:
    """With its products' weights in int8, and their inputs rounded as it runs."""
    # Without VNNI its sums saturate, unless the weights keep to 7 bits, which is no slower.
    has_vnni = with_gatework.run("info").lines[0]["instruction_set"] == "avx512_vnni"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        quantize_dynamic(
            onnx.load_from_string(graph),
            path,
            op_types_to_quantize=["LSTM", "MatMul", "Attention"],
            per_channel=True,
            reduce_range=not has_vnni,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
        return path.read_bytes()


class Predictor:
    def __init__(self, workload: Workload, threads: int, int8: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        graph = build_graph(workload.weights)
        self.session = onnxruntime.InferenceSession(in_int8(graph) if int8 else graph, options)

    def __call__(self, batch: Batch) -> Floats:
        inputs = {"tokens": batch.tokens, "lengths": batch.lengths.astype(np.int32)}
        probabilities: Floats = self.session.run(None, inputs)[0][:, 0]
        return probabilities
