"""Times gatework on a GPU beside cuDNN through PyTorch, and prints the ratios.

Starting CUDA takes longer than most of what is timed, so each of gatework's processes gives all the
figures that it can. The epoch comes first, in case the time runs out.
"""

import argparse
import random
import statistics
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import torch

import with_gatework
import with_pytorch
from with_cudnn import Lengths, sort_into_batches, time_layer_each_way
from workload import Workload, check_agreement, isot_sources

Times = dict[str, list[float]]  # for each set-up, a time from each round
Cases = dict[str, list[Lengths]]  # for each title, its batches
ORDERS = {"random batches": 0, "batches of similar length": 100}  # and their length_pool


def report(title: str, ours: list[float], peers: Times) -> None:
    """A round's ratio is against the peer's fastest set-up in that round."""
    best = [min(times) for times in zip(*peers.values(), strict=True)]
    winner = min(peers, key=lambda name: statistics.median(peers[name]))
    ratios = [theirs / own for own, theirs in zip(ours, best, strict=True)]
    print(
        f"{title}: gatework {statistics.median(ours):.3g}, {winner} {statistics.median(best):.3g}: "
        f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def start_up_seconds(model: Path, device: str) -> float:
    """How much longer it takes to answer one word there than on the CPU."""
    command: list[str | Path] = ["predict", model, "--input=word"]
    there, here = (with_gatework.run(*command, f"--device={on}").seconds for on in (device, "cpu"))
    return there - here


def compare_epochs(training: with_gatework.Training, workload: Workload, rounds: int) -> None:
    loops: Times = defaultdict(list)
    processes: Times = defaultdict(list)
    peers: Times = defaultdict(list)
    for _ in range(rounds):
        for order, pool in ORDERS.items():
            done = with_gatework.run(*training.arguments, f"--set=training.length_pool={pool}")
            loops[order].append(done.lines[0]["history"][0]["seconds"])
            processes[order].append(done.seconds)
        for sparse, bf16 in product([False, True], repeat=2):
            name = "PyTorch with " + ("SparseAdam" if sparse else "fused Adam")
            seconds = with_pytorch.time_epoch(workload, sparse, training.device, bf16)
            peers[name + (" and autocast" if bf16 else "")].append(seconds)
    print("PyTorch has sorted batches, and only its loop is timed")
    for order in ORDERS:
        report(f"one epoch, {order}, the loop, seconds", loops[order], peers)
    for order in ORDERS:
        report(f"one epoch, {order}, gatework's whole process, seconds", processes[order], peers)
    start_up = start_up_seconds(training.model, training.device)
    print(f"  of each process, {start_up:.2f} s start the device and run its trial")


def time_our_layer(cases: Cases, hidden: int, device: str, precision: str) -> dict[str, float]:
    """Milliseconds for each case. `gatework bench` first checks its results against the CPU's."""
    shapes = [f"--lengths={','.join(map(str, batch))}" for case in cases.values() for batch in case]
    kernels = "fused" if hidden <= 128 else "stepwise"
    flags = [f"--hidden={hidden}", f"--device={device}", f"--precision={precision}"]
    done = with_gatework.run("bench", *shapes, *flags, f"--kernels={kernels}", "--seconds=0.05")
    times = (float(result["train_ms"]) for result in done.lines[0]["results"])
    return {title: sum(next(times) for _ in batches) for title, batches in cases.items()}


def compare_layers(cases: Cases, hidden: int, device: str, rounds: int) -> None:
    ours: Times = defaultdict(list)
    peers: dict[str, Times] = {title: defaultdict(list) for title in cases}
    for _ in range(rounds):
        for title, own in time_our_layer(cases, hidden, device, "mixed").items():
            ours[title].append(own)
            for name, theirs in time_layer_each_way(cases[title], hidden, device).items():
                peers[title][name].append(theirs)
    for title, exact in time_our_layer(cases, hidden, device, "fp32").items():
        report(f"one layer, hidden {hidden}, {title}, milliseconds", ours[title], peers[title])
        floats = min(statistics.median(t) for name, t in peers[title].items() if "TF32" in name)
        print(f"  beside those: gatework in fp32 {exact:.3g}, cuDNN in TF32 {floats:.3g}")


def even_cases(shapes: list[str]) -> Cases:
    sizes = [tuple(map(int, shape.split("x"))) for shape in shapes]
    return {f"batch {batch}, {steps} steps": [[steps] * batch] for batch, steps in sizes}


def ragged_cases(workload: Workload) -> Cases:
    lengths = random.Random(1).sample([len(t) for t in workload.texts if len(t) > 0], 1024)
    ragged = [lengths[first : first + 64] for first in range(0, len(lengths), 64)]
    return {
        "16 random batches of 64 ISOT lengths": ragged,
        "the same lengths, sorted into batches": sort_into_batches(ragged),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("isot", type=Path, help="a folder with ISOT's Fake.csv and True.csv")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--shapes",
        nargs="+",
        metavar="BATCHxSTEPS",
        default=["64x200", "64x1000", "256x200", "256x1000"],
    )
    parser.add_argument("--device", default="cuda", help="cpu tries out this script without a GPU")
    options = parser.parse_args()
    device, rounds = options.device, options.rounds
    print(f"{with_gatework.run('info').lines[0][device]}; PyTorch {torch.__version__}")

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "bilstm.safetensors"
        training = with_gatework.Training(isot_sources(options.isot), model, device=device)
        [workload] = training.prepare()
        articles = workload.single_articles()[:100]
        ours = training.probabilities()
        check_agreement("PyTorch", with_pytorch.Predictor(workload), articles, ours)
        compare_epochs(training, workload, rounds)
    compare_layers(even_cases(options.shapes) | ragged_cases(workload), 128, device, rounds)
    for hidden in (256, 512):
        compare_layers(even_cases(["64x200", "256x200"]), hidden, device, rounds)


if __name__ == "__main__":
    main()
