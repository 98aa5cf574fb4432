"""One LSTM layer, forward plus backward, through PyTorch: on a GPU, that is cuDNN."""

import statistics

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from with_pytorch import time_on

Lengths = list[int]
KINDS = {"TF32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def sort_into_batches(batches: list[Lengths]) -> list[Lengths]:
    everything = sorted(length for batch in batches for length in batch)
    size = len(batches[0])
    return [everything[first : first + size] for first in range(0, len(everything), size)]


def time_layer(
    batches: list[Lengths], hidden: int, device: str, kind: torch.dtype, packed: bool
) -> float:
    """Milliseconds for all the batches, already on the device. PyTorch runs floats as TF32."""
    lstm = nn.LSTM(hidden, hidden).to(device, kind)
    inputs: list[tuple[Tensor, Tensor | None]] = []
    for lengths in batches:
        x = torch.rand(max(lengths), len(lengths), hidden, device=device, dtype=kind) * 2 - 1
        if packed:
            flat = pack_padded_sequence(x, torch.tensor(sorted(lengths, reverse=True)))
            inputs.append((flat.data.requires_grad_(), flat.batch_sizes))
        else:
            inputs.append((x.requires_grad_(), None))

    def run() -> None:
        for x, batch_sizes in inputs:
            y = lstm(x)[0] if batch_sizes is None else lstm(PackedSequence(x, batch_sizes))[0].data
            torch.autograd.grad(y, [x, *lstm.parameters()], x.detach())

    run()
    return 1e3 * statistics.median(time_on(device, run) for _ in range(3))


def time_layer_each_way(batches: list[Lengths], hidden: int, device: str) -> dict[str, float]:
    """In each precision. Packing and sorting can help only where the lengths differ."""
    ways = {"padded": (batches, False)}
    if any(len(set(lengths)) > 1 for lengths in batches):
        ways["packed"] = (batches, True)
    if (in_order := sort_into_batches(batches)) != batches:
        ways["sorted"] = (in_order, False)
    return {
        f"cuDNN {way} in {name}": time_layer(given, hidden, device, kind, packed)
        for way, (given, packed) in ways.items()
        for name, kind in KINDS.items()
    }
