"""Hugging Face's encoders in PyTorch, ONNX Runtime and OpenVINO, on batches sorted by length."""

import copy
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from with_onnxruntime import in_int8
from with_openvino import compile_graph
from with_pytorch import precisions
from workload import Floats, Integers

Encode = Callable[[Integers, Integers], Floats]


def word_pieces(name: str, texts: list[str], limit: int) -> list[list[int]]:
    found = AutoTokenizer.from_pretrained(name)(texts, truncation=True, max_length=limit)
    return list(found["input_ids"])


class Encoder(nn.Module):
    """`output` is as in gatework's recipes; `sentence` is the mean, scaled to unit length."""

    def __init__(self, name: str, output: str) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32).eval()
        self.output = output

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        found = self.model(input_ids=ids, attention_mask=mask)
        if self.output == "sentence":
            sums = (found.last_hidden_state * mask[..., None]).sum(1)
            return nn.functional.normalize(sums)
        return found.pooler_output if self.output == "pooler" else found.last_hidden_state[:, 0]

    def in_pytorch(self, ids: Integers, mask: Integers) -> Floats:
        with torch.inference_mode():
            return np.asarray(self(torch.from_numpy(ids), torch.from_numpy(mask)).float())

    def set_ups(self, folder: Path, threads: int) -> dict[str, Encode]:
        path = str(folder / "encoder.onnx")
        example = torch.ones(2, 5, dtype=torch.int64)
        axes = {name: {0: "texts", 1: "steps"} for name in ("ids", "mask")}
        with warnings.catch_warnings(action="ignore"):
            inputs = (example, example.tril(3))
            torch.onnx.export(
                self.eval(), inputs, path, input_names=[*axes], dynamic_axes=axes, dynamo=False
            )
        compiled = compile_graph(Path(path).read_bytes(), threads, fp32=False)
        # With the fusions of ONNX Runtime's own optimiser for transformers.
        fused = optimize_model(path).model.SerializeToString()
        found: dict[str, Encode] = {
            "PyTorch in fp32": self.in_pytorch,
            "ONNX Runtime in fp32": in_onnxruntime(fused, threads),
            "ONNX Runtime in int8": in_onnxruntime(in_int8(fused), threads),
            "OpenVINO as installed": lambda ids, mask: compiled({"ids": ids, "mask": mask})[0],
        }
        if "bf16" in precisions():
            found["PyTorch in bf16"] = copy.deepcopy(self).bfloat16().in_pytorch
        return found


def in_onnxruntime(graph: bytes, threads: int) -> Encode:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options)
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]


def run_sorted(encode: Encode, texts: list[list[int]], size: int) -> tuple[Floats, float]:
    """The vectors in the texts' own order, and the seconds that the loop took."""
    order = np.argsort([len(text) for text in texts], kind="stable")
    batches = []
    for rows in np.split(order, range(size, len(order), size)):
        ids = np.array(
            [np.pad(texts[row], (0, len(texts[rows[-1]]) - len(texts[row]))) for row in rows]
        )
        batches.append((ids, (ids > 0).astype(np.int64)))
    start = time.perf_counter()
    vectors = [encode(*batch) for batch in batches]
    seconds = time.perf_counter() - start
    return np.concatenate(vectors)[np.argsort(order)], seconds
