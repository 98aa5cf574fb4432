"""The `bilstm` recipe in PyTorch, set up for speed. Only its loops are timed."""

import random
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from workload import Batch, Floats, Workload


class BiLstm(nn.Module):
    """It reads padding as if it were text: packed sequences are exact, but many times slower."""

    def __init__(self, weights: dict[str, Floats], sparse: bool = False) -> None:
        super().__init__()
        given = {name: torch.tensor(values) for name, values in weights.items()}
        vocabulary, width = given["embedding1.table"].shape
        hidden = given["lstm1.recurrent_weights"].shape[1] // 4
        units = given["dense1.bias"].shape[1]
        self.embedding = nn.Embedding(vocabulary, width, sparse=sparse)
        self.lstm = nn.LSTM(width, hidden, bidirectional=True)
        self.dense1 = nn.Linear(2 * hidden, units)
        self.dense2 = nn.Linear(units, 1)

        state = {"embedding.weight": given["embedding1.table"]}
        for direction, end in enumerate(["l0", "l0_reverse"]):
            state[f"lstm.weight_ih_{end}"] = given["lstm1.input_weights"].T.chunk(2)[direction]
            state[f"lstm.weight_hh_{end}"] = given["lstm1.recurrent_weights"].chunk(2)[direction].T
            state[f"lstm.bias_ih_{end}"] = given["lstm1.bias"][0].chunk(2)[direction]
            state[f"lstm.bias_hh_{end}"] = torch.zeros(4 * hidden)
        for dense in ("dense1", "dense2"):
            state[f"{dense}.weight"] = given[f"{dense}.weights"].T
            state[f"{dense}.bias"] = given[f"{dense}.bias"][0]
        self.load_state_dict(state)

    def forward(self, tokens: Tensor) -> Tensor:
        _, (h, _) = self.lstm(self.embedding(tokens))
        logits: Tensor = self.dense2(self.dense1(torch.cat([h[0], h[1]], dim=1)).relu())
        return logits[:, 0]


def configure(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)


def time_on(device: str, work: Callable[[], None]) -> float:
    wait = getattr(torch, device).synchronize
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def time_epoch(workload: Workload, sparse: bool, device: str = "cpu") -> float:
    """With SparseAdam on the embedding, or with fused Adam throughout."""
    model = BiLstm(workload.weights, sparse).to(device)
    table, *others = model.parameters()
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Adam(others if sparse else [table, *others], fused=True)
    ]
    if sparse:
        optimisers.append(torch.optim.SparseAdam([table]))
    batches = workload.sorted_batches(64)
    random.Random(1).shuffle(batches)

    ready = [
        (torch.tensor(batch.tokens, device=device), torch.tensor(batch.labels, device=device))
        for batch in batches
    ]

    def step(tokens: Tensor, labels: Tensor) -> None:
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
    def __init__(self, workload: Workload) -> None:
        self.model = BiLstm(workload.weights).eval()

    def __call__(self, batch: Batch) -> Floats:
        with torch.inference_mode():
            return np.asarray(self.model(torch.from_numpy(batch.tokens)).sigmoid())
