"""The networks of the `forecast`, `sequences` and `char-lm` recipes in PyTorch.

Only loops are timed. They make as many updates as gatework did, and validate as often.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from with_pytorch import autocast

State = tuple[Tensor, Tensor]
Losses = Callable[[], Iterable[Tensor]]


@dataclass
class Loop:
    """`training` and `validation` each give the loss of every batch of an epoch."""

    network: nn.Module
    training: Losses
    validation: Losses

    def seconds(self, epochs: int, bf16: bool) -> float:
        optimiser = torch.optim.AdamW(self.network.parameters(), 3e-3, fused=True)
        start = time.perf_counter()
        for _ in range(epochs):
            self.network.train()
            losses = iter(self.training())
            while True:
                with autocast(bf16):
                    loss = next(losses, None)
                if loss is None:
                    break
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), 1, foreach=True)
                optimiser.step()
            self.network.eval()
            with torch.no_grad(), autocast(bf16):
                sum(self.validation())
        return time.perf_counter() - start


class Forecaster(nn.Module):
    def __init__(self, window: int, horizon: int) -> None:
        super().__init__()
        self.patch = -(-window // 14)
        self.dense1 = nn.Linear(self.patch, 64)
        self.lstm = nn.LSTM(64, 64)
        self.dropout = nn.Dropout(0.1)
        self.dense2 = nn.Linear(64, horizon)

    def forward(self, x: Tensor) -> Tensor:
        deviation, mean = torch.std_mean(x, 1, keepdim=True)
        x = functional.pad((x - mean) / (deviation + 0.01), (-x.shape[1] % self.patch, 0))
        patches = x.unflatten(1, (-1, self.patch)).transpose(0, 1)
        _, (h, _) = self.lstm(self.dense1(patches).relu())
        return mean + deviation * self.dense2(self.dropout(h[0]))


def forecasting(columns: Tensor, train: int, valid: int, window: int, horizon: int) -> Loop:
    """`columns` is [targets x steps]. gatework's ridge regression and intervals are extra work."""
    network = Forecaster(window, horizon)
    spans = functional.pad(columns, (0, horizon)).flatten().unfold(0, window + horizon, 1)
    firsts = (columns.shape[1] + horizon) * torch.arange(len(columns))[:, None] - window
    training = (firsts + torch.arange(window, train)).flatten()
    training = training.repeat(-(-6400 // len(training)))
    validation = (firsts + torch.arange(train, train + valid)).flatten()

    def losses(starts: Tensor, size: int) -> Iterable[Tensor]:
        for some in starts.split(size):
            batch = spans[some]
            yield functional.l1_loss(network(batch[:, :window]), batch[:, window:])

    return Loop(
        network,
        lambda: losses(training[torch.randperm(len(training))], 64),
        lambda: losses(validation, 1024),
    )


class SequenceClassifier(nn.Module):
    """It reads padding as if it were data: packed sequences are exact, but many times slower."""

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(0.1), nn.LSTM(features, 64, bidirectional=True))
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(128, classes))

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(x)[0].mean(0))


def classifying(sequences: list[Tensor], labels: Tensor, train: int) -> Loop:
    """Batches are of similar length, and padded before the clock starts."""
    network = SequenceClassifier(sequences[0].shape[1], int(labels.max()) + 1)

    def batches(numbers: range, size: int) -> list[tuple[Tensor, Tensor]]:
        order = torch.tensor(sorted(numbers, key=lambda at: len(sequences[at])))
        padded = nn.utils.rnn.pad_sequence
        return [(padded([sequences[at] for at in own]), labels[own]) for own in order.split(size)]

    def losses(all_batches: list[tuple[Tensor, Tensor]]) -> Losses:
        return lambda: (functional.cross_entropy(network(x), y) for x, y in all_batches)

    held_out = range(train, len(sequences))
    return Loop(network, losses(batches(range(train), 16)), losses(batches(held_out, 256)))


class LanguageModel(nn.Module):
    def __init__(self, alphabet: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(alphabet, 64)
        self.lstm = nn.LSTM(64, 384)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(384, alphabet))

    def forward(self, tokens: Tensor, state: State | None) -> tuple[Tensor, State]:
        y, (h, c) = self.lstm(self.embedding(tokens), state)
        return self.head(y), (h.detach(), c.detach())


def modelling(tokens: Tensor, train: int) -> Loop:
    network = LanguageModel(int(tokens.max()) + 1)

    def losses(text: Tensor) -> Iterable[Tensor]:
        lanes, state = text[: len(text) // 32 * 32].view(32, -1).T, None
        for x, y in zip(lanes[:-1].split(64), lanes[1:].split(64), strict=True):
            logits, state = network(x, state)
            yield functional.cross_entropy(logits.flatten(0, 1), y.flatten())

    return Loop(network, lambda: losses(tokens[:train]), lambda: losses(tokens[train:]))


def generation_seconds(alphabet: int, length: int, int8: bool, threads: int) -> float:
    """By an LSTMCell, which is quicker for one step than nn.LSTM."""
    layers = nn.ModuleList([nn.LSTMCell(64, 384), nn.Linear(384, alphabet)])
    cell, dense = torch.ao.quantization.quantize_dynamic(layers) if int8 else layers
    table, token, state = torch.randn(alphabet, 1, 64), 0, None
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    start = time.perf_counter()
    with torch.inference_mode():
        for _ in range(length):
            state = cell(table[token], state)
            token = int(torch.multinomial((dense(state[0]) / 0.8).softmax(1), 1))
    seconds = time.perf_counter() - start
    torch.set_num_threads(before)
    return seconds
