"""The `bilstm` and `stacked-lstm` recipes in PyTorch, set up for speed. Only loops are timed."""

import random
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from workload import Batch, Floats, Workload


def state_of(weights: dict[str, Floats]) -> dict[str, Tensor]:
    """A gatework model's weights, under PyTorch's names."""
    state = {}
    for name, values in weights.items():
        layer, _, part = name.partition(".")
        given = torch.tensor(values)
        if part in ("table", "weights"):
            state[f"{layer}.weight"] = given if part == "table" else given.T
        elif layer.startswith("dense"):
            state[name] = given[0]
        elif layer.startswith("lstm"):
            rows, columns = weights[f"{layer}.recurrent_weights"].shape
            ends = ["l0", "l0_reverse"][: 4 * rows // columns]
            pieces = (given if part == "recurrent_weights" else given.T).chunk(len(ends))
            for end, piece in zip(ends, pieces, strict=True):
                if part == "input_weights":
                    state[f"{layer}.weight_ih_{end}"] = piece
                elif part == "recurrent_weights":
                    state[f"{layer}.weight_hh_{end}"] = piece.T
                else:
                    state[f"{layer}.bias_ih_{end}"] = piece[:, 0]
                    state[f"{layer}.bias_hh_{end}"] = torch.zeros(columns)
    return state


class BiLstm(nn.Module):
    """It reads padding as if it were text: packed sequences are exact, but many times slower."""

    batch_size = 64

    def __init__(self, weights: dict[str, Floats], sparse: bool) -> None:
        super().__init__()
        self.embedding1 = nn.Embedding(*weights["embedding1.table"].shape, sparse=sparse)
        self.lstm1 = nn.LSTM(128, 128, bidirectional=True)
        self.dense1 = nn.Linear(256, 128)
        self.dense2 = nn.Linear(128, 1)

    def forward(self, tokens: Tensor) -> Tensor:
        _, (h, _) = self.lstm1(self.embedding1(tokens))
        logits: Tensor = self.dense2(self.dense1(torch.cat([h[0], h[1]], dim=1)).relu())
        return logits[:, 0]


class StackedLstm(nn.Module):
    """It reads padding too."""

    batch_size = 128

    def __init__(self, weights: dict[str, Floats]) -> None:
        super().__init__()
        self.embedding1 = nn.Embedding(*weights["embedding1.table"].shape).requires_grad_(False)
        self.lstm1 = nn.LSTM(100, 128)
        self.lstm2 = nn.LSTM(128, 128)
        self.dense1 = nn.Linear(128, 512)
        self.dense2 = nn.Linear(512, 256)
        self.dense3 = nn.Linear(256, 1)
        self.dropout = nn.Dropout(0.2)

    def forward(self, tokens: Tensor) -> Tensor:
        _, (h, _) = self.lstm2(self.lstm1(self.dropout(self.embedding1(tokens)))[0])
        logits: Tensor = self.dense3(self.dense2(self.dropout(self.dense1(self.dropout(h[0])))))
        return logits[:, 0]


def build(weights: dict[str, Floats], sparse: bool = False) -> BiLstm | StackedLstm:
    model = StackedLstm(weights) if "lstm2.bias" in weights else BiLstm(weights, sparse)
    model.load_state_dict(state_of(weights))
    return model


def configure(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)


def autocast(bf16: bool, device: str = "cpu") -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=bf16)


def precisions() -> dict[str, bool]:
    """Those that this processor runs, and whether each is bf16."""
    has_bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return {"fp32": False} | ({"bf16": True} if has_bf16 else {})


def time_on(device: str, work: Callable[[], None]) -> float:
    wait = getattr(torch, device).synchronize
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def time_epoch(workload: Workload, sparse: bool, device: str = "cpu", bf16: bool = False) -> float:
    """With SparseAdam on the embedding, or with fused Adam throughout."""
    model = build(workload.weights, sparse).to(device)
    table, *others = model.parameters()
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Adam(others if sparse else [table, *others], fused=True)
    ]
    if sparse:
        optimisers.append(torch.optim.SparseAdam([table]))
    batches = workload.sorted_batches(model.batch_size)
    random.Random(1).shuffle(batches)

    ready = [
        (torch.tensor(batch.tokens, device=device), torch.tensor(batch.labels, device=device))
        for batch in batches
    ]

    def step(tokens: Tensor, labels: Tensor) -> None:
        with autocast(bf16, device):
            loss = nn.functional.binary_cross_entropy_with_logits(model(tokens), labels)
        model.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()

    def epoch() -> None:
        for batch in ready:
            step(*batch)

    step(*ready[0])
    return time_on(device, epoch)


class Predictor:
    def __init__(self, workload: Workload, bf16: bool = False) -> None:
        self.model = build(workload.weights).eval()
        if bf16:  # once, where autocast would convert the weights in every call
            self.model.bfloat16()

    def __call__(self, batch: Batch) -> Floats:
        with torch.inference_mode():
            return np.asarray(self.model(torch.from_numpy(batch.tokens)).float().sigmoid())
