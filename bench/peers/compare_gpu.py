"""Times gatework on a GPU beside cuDNN through PyTorch, and prints the ratios."""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path

import torch

import with_gatework
import with_pytorch
from race import race
from with_cudnn import HIDDEN, Lengths, sort_into_batches, time_layer
from workload import check_agreement, isot_sources


def time_our_layer(batches: list[Lengths], device: str, *flags: str) -> float:
    """`gatework bench` first checks the layer's results against the CPU's."""
    shapes = [f"--lengths={','.join(map(str, lengths))}" for lengths in batches]
    command = ["bench", *shapes, f"--hidden={HIDDEN}", f"--device={device}", "--kernels=fused"]
    results = with_gatework.run(*command, *flags).lines[0]["results"]
    return sum(float(result["train_ms"]) for result in results)


def compare_layer(title: str, batches: list[Lengths], device: str, rounds: int) -> None:
    peers = {"cuDNN padded": partial(time_layer, batches, device, packed=False)}
    best_order = batches
    if len(batches) > 1:
        best_order = sort_into_batches(batches)
        peers["cuDNN packed"] = partial(time_layer, batches, device, packed=True)
        peers["cuDNN sorted"] = partial(time_layer, best_order, device, packed=False)
    ours = partial(time_our_layer, batches, device)
    race(f"one layer, {title}, milliseconds", ours, {**peers}, rounds)
    half = time_layer(best_order, device, packed=False, half=True)
    print(f"  beside those: gatework with --tf32 {ours('--tf32'):.3g}, cuDNN in fp16 {half:.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("isot", type=Path, help="a folder with ISOT's Fake.csv and True.csv")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--shapes",
        nargs="+",
        metavar="BATCHxSTEPS",
        default=["64x200", "64x1000", "64x4405", "256x200", "256x1000"],
    )
    parser.add_argument("--device", default="cuda", help="cpu tries out this script without a GPU")
    options = parser.parse_args()
    device, rounds = options.device, options.rounds
    print(f"{with_gatework.run('info').lines[0][device]}; PyTorch {torch.__version__}")

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "bilstm.safetensors"
        training = with_gatework.Training(isot_sources(options.isot), model, device=device)
        [workload] = training.prepare()
        ours = training.probabilities()
        articles = workload.single_articles()[:100]
        check_agreement("PyTorch", with_pytorch.Predictor(workload), articles, ours)

        for shape in options.shapes:
            batch, steps = map(int, shape.split("x"))
            compare_layer(f"batch {batch}, {steps} steps", [[steps] * batch], device, rounds)
        lengths = random.Random(1).sample([len(t) for t in workload.texts if len(t) > 0], 1024)
        ragged = [lengths[first : first + 64] for first in range(0, len(lengths), 64)]
        compare_layer("16 batches of 64 ISOT lengths", ragged, device, rounds)

        for part, timer in [
            ("the loop", training.loop_seconds),
            ("gatework's whole process", training.process_seconds),
        ]:
            epoch = partial(with_pytorch.time_epoch, workload, device=device)
            race(
                f"training one epoch, {part}, seconds",
                timer,
                {
                    "PyTorch with fused Adam": partial(epoch, sparse=False),
                    "PyTorch with SparseAdam": partial(epoch, sparse=True),
                },
                rounds,
            )


if __name__ == "__main__":
    main()
