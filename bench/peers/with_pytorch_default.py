"""The `default` recipe in PyTorch. It has no recurrent dropout, which nn.LSTM lacks."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

import gatework
from tables import read_sources
from with_pytorch import autocast, state_of, time_on
from workload import Floats, Integers

BATCH_SIZE = 32


@dataclass
class Batch:
    pieces: Tensor  # [steps x texts x 4]; the row after the table's last is for a missing piece
    bag_rows: Tensor
    bag_offsets: Tensor
    bag_weights: Tensor
    labels: Tensor


class Default(nn.Module):
    """It reads padding as if it were text."""

    def __init__(self, weights: dict[str, Tensor], sparse: bool) -> None:
        super().__init__()
        table = nn.functional.pad(weights["embedding1.table"], (0, 0, 0, 1))
        bag = nn.EmbeddingBag.from_pretrained
        self.pieces = bag(table, False, mode="sum", sparse=sparse, padding_idx=len(table) - 1)
        self.ngrams = bag(weights["embedding2.table"].clone(), False, mode="sum", sparse=sparse)
        self.lstm1 = nn.LSTM(96, 96, bidirectional=True)
        self.dense1 = nn.Linear(192, 1)
        own = {name: weights[name].numpy() for name in weights if name[:4] in ("lstm", "dens")}
        self.load_state_dict(state_of(own), strict=False)

    def forward(self, batch: Batch) -> Tensor:
        """Each voter's logits."""
        x = self.pieces(batch.pieces.flatten(0, 1)).unflatten(0, batch.pieces.shape[:2])
        x = x * nn.functional.dropout(torch.ones_like(x[0]), 0.25, self.training)
        largest = self.lstm1(x)[0].max(0).values
        layers = self.dense1(nn.functional.dropout(largest, 0.4, self.training))
        ngrams = self.ngrams(batch.bag_rows, batch.bag_offsets, batch.bag_weights)
        return torch.cat([layers.float(), ngrams.float()], dim=1)


class Workload:
    """The texts as the model's own pieces and n-grams."""

    def __init__(self, model: Path, sources: list[str]) -> None:
        self.weights = load_file(model)
        classifier = gatework.Classifier.load(model, device="cpu")
        table = read_sources(sources)
        self.inputs = classifier.onnx_inputs(table)
        self.labels = (table["label"] == classifier.classes_[1]).to_numpy(np.float32)
        self.token_count = int(self.inputs["lengths"].sum())

    def batch(self, rows: Integers) -> Batch:
        pieces = self.inputs["tokens"][rows, : max(self.inputs["lengths"][rows].max(), 1)]
        pieces = np.where(pieces < 0, len(self.weights["embedding1.table"]), pieces)
        weights = self.inputs["bag_weights"][rows]
        counts = (weights != 0).sum(axis=1)
        bag = self.inputs["bag_rows"][rows][weights != 0], counts.cumsum() - counts
        parts = pieces.swapaxes(0, 1).copy(), *bag, weights[weights != 0], self.labels[rows]
        return Batch(*map(torch.from_numpy, parts))

    def probabilities(self, rows: Integers) -> Floats:
        """Of one text at a time, so that there is no padding."""
        model = Default(self.weights, sparse=False).eval()
        with torch.inference_mode():
            votes = torch.cat([model(self.batch(row[None])) for row in rows])
            return np.asarray((votes @ self.weights["vote_weights"].flatten()).sigmoid())

    def time_epoch(self, sparse: bool, bf16: bool) -> float:
        model = Default(self.weights, sparse)
        layers = [*model.lstm1.parameters(), *model.dense1.parameters()]
        tables = [model.pieces.weight, model.ngrams.weight]
        optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(layers if sparse else layers + tables, fused=True)
        ]
        if sparse:
            optimisers.append(torch.optim.SparseAdam(tables))
        order = np.argsort(self.inputs["lengths"], kind="stable")
        edges = range(BATCH_SIZE, len(order), BATCH_SIZE)
        batches = [self.batch(rows) for rows in np.split(order, edges)]
        random.Random(1).shuffle(batches)

        def train_on(some: list[Batch]) -> None:
            for batch in some:
                with autocast(bf16):
                    votes = model(batch)
                targets = batch.labels[:, None].expand_as(votes)
                model.zero_grad()
                nn.functional.binary_cross_entropy_with_logits(votes, targets).backward()
                nn.utils.clip_grad_norm_(layers, 1)
                for optimiser in optimisers:
                    optimiser.step()

        train_on(batches[:1])
        return time_on("cpu", lambda: train_on(batches))
