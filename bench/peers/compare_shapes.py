"""One LSTM layer at many sizes, from Python, beside PyTorch, JAX, ONNX Runtime and OpenVINO."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from itertools import product
from typing import Any

import jax
import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

import gatework
import with_openvino
import with_pytorch
from race import Trial, seconds_of
from with_onnxruntime import in_onnx_order
from workload import Floats

STEPS = 20
Work = Callable[[], Any]  # gives the output or the input's gradient, as [batch x steps x hidden]


def as_onnx(state: dict[str, Floats], x: Floats) -> bytes:
    w, r, b = (
        in_onnx_order(state[f"{name}_l0"][None]) for name in ("weight_ih", "weight_hh", "bias_ih")
    )
    constants = {"W": w, "R": r, "B": np.hstack([b, 0 * b])}
    graph = helper.make_graph(
        [helper.make_node("LSTM", ["x", *constants], ["y"], hidden_size=x.shape[2])],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return bytes(model.SerializeToString())


def in_jax(state: dict[str, Any], x: Any) -> Any:
    def step(carry: tuple[Any, Any], projected: Any) -> tuple[tuple[Any, Any], Any]:
        i, f, g, o = jax.numpy.split(projected + carry[0] @ state["weight_hh_l0"].T, 4, axis=1)
        c = jax.nn.sigmoid(f) * carry[1] + jax.nn.sigmoid(i) * jax.numpy.tanh(g)
        h = jax.nn.sigmoid(o) * jax.numpy.tanh(c)
        return (h, c), h

    projected = x @ state["weight_ih_l0"].T + state["bias_ih_l0"]
    return jax.lax.scan(step, (0 * x[0], 0 * x[0]), projected)[1]


def contenders(batch: int, hidden: int, threads: int) -> dict[str, dict[str, Work]]:
    """The peers get the steps first, as they prefer. All of them keep their weights unchanged."""
    x = np.random.default_rng(1).normal(size=(batch, STEPS, hidden)).astype(np.float32)
    by_step = np.ascontiguousarray(x.swapaxes(0, 1))
    ours = gatework.LSTM(hidden, hidden, device="cpu", threads=threads)
    state = ours.state_dict()
    theirs = torch.nn.LSTM(hidden, hidden)
    theirs.load_state_dict({name: torch.from_numpy(values) for name, values in state.items()})
    tensor = torch.from_numpy(by_step)

    def train_ours() -> Floats:
        ours.forward(x)
        return ours.backward(x)

    def train_pytorch() -> Any:
        leaf = tensor.detach().requires_grad_()
        theirs(leaf)[0].backward(tensor)
        return np.asarray(leaf.grad).swapaxes(0, 1)

    def predict_pytorch() -> Any:
        with torch.inference_mode():
            return theirs(tensor)[0].numpy().swapaxes(0, 1)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(as_onnx(state, by_step), options)
    compiled = with_openvino.compile_graph(as_onnx(state, by_step), threads)
    on_device = jax.device_put((state, by_step))
    gradients = jax.jit(lambda weights, x: jax.vjp(in_jax, weights, x)[1](x))
    return {
        "training": {
            "gatework": train_ours,
            "PyTorch": train_pytorch,
            "JAX": lambda: np.asarray(jax.block_until_ready(gradients(*on_device))[1]).swapaxes(
                0, 1
            ),
        },
        "prediction": {
            "gatework": lambda: ours.forward(x, training=False),
            "PyTorch": predict_pytorch,
            "ONNX Runtime": lambda: session.run(None, {"x": by_step})[0][:, 0].swapaxes(0, 1),
            "OpenVINO": lambda: compiled(by_step, share_inputs=True, share_outputs=True)[0][
                :, 0
            ].swapaxes(0, 1),
        },
    }


def median_seconds(work: Work) -> float:
    times = [seconds_of(work)]
    while sum(times) < 0.06:
        times.append(seconds_of(work))
    return statistics.median(times)


def sweep(rounds: int) -> None:
    threads = len(os.sched_getaffinity(0))
    with_pytorch.configure(threads)
    for batch, hidden in product((1, 8, 512), (32, 100, 256, 512, 1024)):
        line = f"{threads} threads, batch {batch}, hidden {hidden}"
        for job, works in contenders(batch, hidden, threads).items():
            outputs = [work() for work in works.values()]
            if not all(np.abs(output - outputs[0]).max() < 1e-3 for output in outputs):
                raise SystemExit(f"{line}: the results of {job} differ")
            is_long = batch * hidden**2 > 1e8
            turns = [
                [median_seconds(work) for work in works.values()]
                for _ in range(1 if is_long else rounds)
            ]
            ours, *others = np.median(turns, axis=0)
            rate = (48 if job == "training" else 16) * hidden**2 * batch * STEPS / ours / 1e9
            peer = [*works][1 + np.argmin(others)]
            line += (
                f"; {job} {1e3 * ours:.3g} ms, {rate:.0f} GFLOP/s, {min(others) / ours:.2f}x {peer}"
            )
        print(line, flush=True)


def shapes(trial: Trial) -> None:
    """In processes of their own, since only its cores can limit JAX's threads."""
    cores = sorted(os.sched_getaffinity(0))
    for chosen in (cores[: trial.threads], cores[:1]):
        listed = ",".join(map(str, chosen))
        subprocess.run(
            ["taskset", "-c", listed, sys.executable, __file__, str(trial.rounds)], check=True
        )


if __name__ == "__main__":
    sweep(int(sys.argv[1]))
