"""One LSTM layer at many sizes, from Python, beside PyTorch, JAX, ONNX Runtime and OpenVINO."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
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
from with_onnxruntime import in_int8, in_onnx_order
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
    ours = {
        name: gatework.LSTM(hidden, hidden, device="cpu", threads=threads, precision=name)
        for name in ("fp32", "mixed", "int8")
    }
    state = ours["fp32"].state_dict()
    theirs = torch.nn.LSTM(hidden, hidden)
    theirs.load_state_dict({name: torch.from_numpy(values) for name, values in state.items()})
    tensor = torch.from_numpy(by_step)

    def train_ours(precision: str) -> Floats:
        ours[precision].forward(x)
        return ours[precision].backward(x)

    def train_pytorch(bf16: bool) -> Any:
        leaf = tensor.detach().requires_grad_()
        with with_pytorch.autocast(bf16):
            y = theirs(leaf)[0]
        y.backward(tensor)
        return np.asarray(leaf.grad).swapaxes(0, 1)

    def predict_pytorch() -> Any:
        with torch.inference_mode():
            return theirs(tensor)[0].numpy().swapaxes(0, 1)

    def in_onnxruntime(graph: bytes) -> Work:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(graph, options)
        return lambda: session.run(None, {"x": by_step})[0][:, 0].swapaxes(0, 1)

    def in_openvino(fp32: bool) -> Work:
        compiled = with_openvino.compile_graph(as_onnx(state, by_step), threads, fp32)
        run = partial(compiled, by_step, share_inputs=True, share_outputs=True)
        return lambda: run()[0][:, 0].swapaxes(0, 1)

    on_device = jax.device_put((state, by_step))
    gradients = jax.jit(lambda weights, x: jax.vjp(in_jax, weights, x)[1](x))

    def train_jax() -> Any:
        return np.asarray(jax.block_until_ready(gradients(*on_device))[1]).swapaxes(0, 1)

    return {
        "training": {
            "gatework in fp32": partial(train_ours, "fp32"),
            "gatework": partial(train_ours, "mixed"),
            "JAX in fp32": train_jax,
            **{
                f"PyTorch in {name}": partial(train_pytorch, bf16)
                for name, bf16 in with_pytorch.precisions().items()
            },
        },
        "prediction": {
            "gatework in fp32": partial(ours["fp32"].forward, x, training=False),
            "gatework": partial(ours["int8"].forward, x, training=False),
            "PyTorch in fp32": predict_pytorch,
            "ONNX Runtime in fp32": in_onnxruntime(as_onnx(state, by_step)),
            "ONNX Runtime in int8": in_onnxruntime(in_int8(as_onnx(state, by_step))),
            "OpenVINO in fp32": in_openvino(True),
            "OpenVINO as installed": in_openvino(False),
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
            exact = works["gatework in fp32"]()
            for name, work in works.items():
                if not np.abs(work() - exact).max() < (1e-3 if "fp32" in name else 0.1):
                    raise SystemExit(f"{line}: {job} differs for {name}")
            is_long = batch * hidden**2 > 1e8
            turns = [
                [median_seconds(work) for work in works.values()]
                for _ in range(1 if is_long else rounds)
            ]
            times = dict(zip(works, np.median(turns, axis=0), strict=True))
            ours, ours_in_fp32 = times.pop("gatework"), times.pop("gatework in fp32")
            best = min(times, key=times.__getitem__)
            best_in_fp32 = min(seconds for name, seconds in times.items() if "fp32" in name)
            line += (
                f"; {job} {1e3 * ours:.3g} ms, {times[best] / ours:.2f}x {best}, "
                f"and {best_in_fp32 / ours_in_fp32:.2f}x in fp32"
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
