"""GRUs and plain RNNs on ragged batches, and `Network.fit`, beside PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

import gatework
import with_pytorch
from gatework import layers
from race import Timer, Trial, race, seconds_of
from workload import Floats

BATCH = 32


def repeated(work: Callable[[], object], times: int) -> Timer:
    return lambda: seconds_of(lambda: [work() for _ in range(times)]) / times


def race_layer(trial: Trial, title: str, batch: int, steps: int, hidden: int) -> None:
    """Forward and backward. The lengths are spread around `steps` as those of articles are."""
    random = np.random.default_rng(1)
    lengths = np.sort(np.ceil(steps * random.lognormal(-0.25, 0.7, batch)).astype(int))[::-1].copy()
    real = np.arange(lengths[0]) < lengths[:, None]
    x = (random.normal(size=(*real.shape, hidden)) * real[..., None]).astype(np.float32)
    ours = {
        name: getattr(gatework, title)(hidden, hidden, device="cpu", precision=name)
        for name in ("fp32", "mixed")
    }
    theirs = getattr(torch.nn, title)(hidden, hidden)
    theirs.load_state_dict({k: torch.from_numpy(v) for k, v in ours["fp32"].state_dict().items()})
    by_step = torch.from_numpy(x).transpose(0, 1).contiguous()
    packed = pack_padded_sequence(by_step, torch.from_numpy(lengths))

    def train_ours(precision: str) -> Any:
        ours[precision].forward(x, lengths)
        return ours[precision].backward(x)

    def train_theirs(is_packed: bool, bf16: bool) -> Any:
        given = packed.data if is_packed else by_step
        leaf = given.detach().requires_grad_()
        with with_pytorch.autocast(bf16):
            y = theirs(packed._replace(data=leaf))[0].data if is_packed else theirs(leaf)[0]
        y.backward(given)
        return leaf.grad

    expected = pad_packed_sequence(packed._replace(data=train_theirs(True, False)), True)[0].numpy()
    for precision, allowed in {"fp32": 1e-4, "mixed": 1e-2}.items():
        if not np.abs(train_ours(precision) - expected).max() < allowed * np.abs(expected).max():
            raise SystemExit(f"the {title}'s gradient in {precision} is not PyTorch's")
    times = max(1, int(3e8 / (lengths.sum() * hidden**2)))
    peers = {
        f"PyTorch {form} in {name}": repeated(partial(train_theirs, form == "packed", bf16), times)
        for form in ("packed", "padded")
        for name, bf16 in with_pytorch.precisions().items()
    }
    race(
        f"{title}, batch {batch}, about {steps} steps, hidden {hidden}, seconds",
        repeated(partial(train_ours, "mixed"), times),
        peers,
        trial.rounds,
        repeated(partial(train_ours, "fp32"), times),
    )


def cells(trial: Trial) -> None:
    for title in ("GRU", "RNN"):
        for shape in ((32, 20, 64), (64, 100, 128), (64, 50, 256)):
            race_layer(trial, title, *shape)


def batches_of(lengths: Any, by_length: bool) -> Iterator[Any]:
    """With `by_length`, each batch has sequences of much the same length, which spares padding."""
    order = torch.randperm(len(lengths))
    batches = (order[lengths[order].argsort(stable=True)] if by_length else order).split(BATCH)
    return (batches[at] for at in torch.randperm(len(batches)))


def fit_pytorch(
    title: str, hidden: int, data: Any, epochs: int, by_length: bool, bf16: bool
) -> Any:
    """Padded, since packing would keep an LSTM from oneDNN. Returns a function that predicts."""
    x, lengths, y = data
    recurrent = getattr(torch.nn, title)(x.shape[2], hidden)
    dense = torch.nn.Linear(hidden, int(y.max()) + 1)
    adam = torch.optim.Adam([*recurrent.parameters(), *dense.parameters()], 3e-3, fused=True)

    def logits_of(x: Any, lengths: Any) -> Any:
        with with_pytorch.autocast(bf16):
            h = recurrent(x[: lengths.max()])[0]
            return dense(h[lengths - 1, torch.arange(len(lengths))]).float()

    for _ in range(epochs):
        for batch in batches_of(lengths, by_length):
            adam.zero_grad()
            torch.nn.functional.cross_entropy(
                logits_of(x[:, batch], lengths[batch]), y[batch]
            ).backward()
            adam.step()
    return logits_of


Labelled = tuple[list[Floats], Any]


def race_fit(trial: Trial, name: str, parts: list[Labelled], hidden: int, epochs: int) -> None:
    """`parts` are for training and for testing. PyTorch's are padded before the clock starts."""
    train, test = (
        (pad_sequence([*map(torch.from_numpy, x)]), torch.tensor([*map(len, x)]), torch.tensor(y))
        for x, y in parts
    )
    for title in ("LSTM", "GRU"):

        def fit_ours(precision: str, title: str = title) -> gatework.Network:
            stack = [getattr(layers, title)(hidden), layers.Dense(int(train[2].max()) + 1)]
            network = gatework.Network(stack, device="cpu", precision=precision)
            network.fit(*parts[0], epochs, batch_size=BATCH, verbose=False)
            return network

        fit_theirs = partial(fit_pytorch, title, hidden, train, epochs)
        theirs = (fit_theirs(False, False)(*test[:2]).argmax(1) == test[2]).float().mean()
        ours = fit_ours("mixed").evaluate(*parts[1])["accuracy"]
        print(f"{name}, {title}: accuracy {ours:.1%}, and PyTorch's {theirs:.1%}")
        peers = {
            f"PyTorch on {order} batches in {precision}": repeated(
                partial(fit_theirs, order == "sorted", bf16), 1
            )
            for order in ("random", "sorted")
            for precision, bf16 in with_pytorch.precisions().items()
        }
        mixed, fp32 = (repeated(partial(fit_ours, one), 1) for one in ("mixed", "fp32"))
        race(f"{name}, {title}, seconds", mixed, peers, trial.rounds, fp32)


def noisy_waves(count: int, seed: int) -> Labelled:
    """Made up: 16 sensors, for 20 to 100 steps. The class is one of six frequencies."""
    random = np.random.default_rng(seed)
    y = random.integers(0, 6, count)
    x = []
    for label, length in zip(y, random.integers(20, 101, count), strict=True):
        phases = np.arange(length)[:, None] * (0.3 + 0.3 * label) + random.uniform(0, 7)
        wave = np.sin(phases + np.arange(16))
        x.append((wave + random.normal(size=wave.shape)).astype(np.float32))
    return x, y


def fit(trial: Trial) -> None:
    def vowels(part: str) -> Labelled:
        groups = pd.read_csv(trial.data / "vowels" / f"{part}.csv").groupby("utterance")
        x = [rows.iloc[:, 2:].to_numpy(np.float32, copy=True) for _, rows in groups]
        return x, groups["speaker"].first().to_numpy() - 1

    race_fit(trial, "vowels, 30 epochs", [vowels("train"), vowels("test")], 64, 30)
    race_fit(trial, "10,000 made-up waves", [noisy_waves(10_000, 1), noisy_waves(500, 2)], 128, 1)
