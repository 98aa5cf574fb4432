"""One step of a stream from Python, beside ONNX Runtime and PyTorch."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

import gatework
from race import Trial, race, seconds_of
from with_onnxruntime import in_int8, in_onnx_order
from workload import Floats

INPUTS = 8
X = np.random.default_rng(1).normal(size=(1000, INPUTS)).astype(np.float32)
Run = Callable[[], Any]  # takes all of X from a zero state, and gives the last h


def one_step_graph(weights: dict[str, Floats], hidden: int) -> bytes:
    """The bare operator, with fixed shapes."""
    w, r, b = (
        in_onnx_order(weights[f"{n}_l0"][None]) for n in ("weight_ih", "weight_hh", "bias_ih")
    )
    constants = {"W": w, "R": r, "B": np.hstack([b, 0 * b])}

    def declare(name: str, width: int = hidden) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1, width])

    inputs, outputs = ["x", *constants, "", "h", "c"], ["", "next_h", "next_c"]
    graph = helper.make_graph(
        [helper.make_node("LSTM", inputs, outputs, hidden_size=hidden)],
        "step",
        [declare("x", INPUTS), declare("h"), declare("c")],
        [declare("next_h"), declare("next_c")],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return bytes(model.SerializeToString())


def in_onnxruntime(graph: bytes, hidden: int, threads: int) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options)

    def run() -> Any:
        h = c = np.zeros((1, 1, hidden), np.float32)
        for step in X[:, None, None]:
            h, c = session.run(["next_h", "next_c"], {"x": step, "h": h, "c": c})
        return h

    return run


def in_pytorch(weights: dict[str, Floats], hidden: int) -> Run:
    cell = torch.nn.LSTMCell(INPUTS, hidden)
    cell.load_state_dict({k.removesuffix("_l0"): torch.from_numpy(v) for k, v in weights.items()})
    steps = torch.from_numpy(X[:, None]).unbind()

    def run() -> Any:
        state = None
        with torch.inference_mode():
            for step in steps:
                state = cell(step, state)
        return np.asarray(state)[0]

    return run


def in_gatework(hidden: int, precision: str) -> Run:
    stream = gatework.LSTM(INPUTS, hidden, device="cpu", precision=precision).stream()

    def run() -> Any:
        stream.reset()
        for step in X:
            h = stream(step)
        return h

    return run


def microseconds(run: Run) -> float:
    return 1e6 * seconds_of(run) / len(X)


def stream(trial: Trial) -> None:
    for hidden in (16, 32, 64, 128, 256):
        weights = gatework.LSTM(INPUTS, hidden, device="cpu").state_dict()
        graph = one_step_graph(weights, hidden)
        runs = {"PyTorch in fp32": in_pytorch(weights, hidden)}
        for threads in {1, trial.threads}:
            for name, form in {"fp32": graph, "int8": in_int8(graph)}.items():
                runs[f"ONNX Runtime on {threads} in {name}"] = in_onnxruntime(form, hidden, threads)
        runs |= {name: in_gatework(hidden, name) for name in ("int8", "fp32")}
        for name, run in runs.items():
            if not np.abs(run() - runs["fp32"]()).max() < (1e-4 if "fp32" in name else 0.05):
                raise SystemExit(f"at hidden {hidden}, {name} differs")
        timers = {name: partial(microseconds, run) for name, run in runs.items()}
        fp32, int8 = timers.pop("fp32"), timers.pop("int8")
        ours = {"gatework": fp32, "gatework in int8": int8}
        race(f"a step at hidden {hidden}, microseconds", ours, timers, trial.rounds, fp32)
