"""Times gatework beside PyTorch and ONNX Runtime on the `bilstm` recipe, and prints the ratios.

The peers are tried in several set-ups. The best two and gatework then run in rounds; a round's
ratio is against the faster of the two, and the median is reported. Outputs are checked to agree
before any timing.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch

import with_gatework
import with_onnxruntime
import with_pytorch
from workload import Batch, Floats, Workload, load_workload

Timer = Callable[[], float]
Predictor = Callable[[Batch], Floats]


def race(title: str, ours: Timer, peers: dict[str, Timer], rounds: int) -> None:
    trials = {}
    for name, timer in peers.items():
        trials[name] = timer()
        print(f"  trying {name}: {trials[name]:.4g}", file=sys.stderr)
    finalists = sorted(trials, key=trials.__getitem__)[:2]
    turns = [(ours(), *min((peers[name](), name) for name in finalists)) for _ in range(rounds)]
    own_times, their_times, winners = zip(*turns, strict=True)
    ratios = [theirs / own for own, theirs, _ in turns]
    print(
        f"{title}: gatework {statistics.median(own_times):.3g}, "
        f"{statistics.mode(winners)} {statistics.median(their_times):.3g}: "
        f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


def time_predictions(predictor: Predictor, batches: list[Batch], unit: float = 1) -> float:
    predictor(batches[0])
    start = time.perf_counter()
    for batch in batches:
        predictor(batch)
    return (time.perf_counter() - start) / unit


def check_agreement(name: str, predictor: Predictor, batches: list[Batch], ours: Floats) -> None:
    errors = np.concatenate([(predictor(b) - ours[b.rows])[b.lengths > 0] for b in batches])
    worst = np.abs(errors).max()
    if not worst < 1e-4:
        raise SystemExit(f"{name} and gatework differ by {worst} in a probability")
    print(f"{name} agrees with gatework to {worst:.1e} on {len(errors)} texts")


def compare_layer(rounds: int) -> None:
    options = ["--benchmark_filter=fused", f"--benchmark_repetitions={rounds + 1}"]
    for result in with_gatework.run_benchmark("layer_bench", *options):
        if result.get("aggregate_name") == "median":
            shape = ", ".join(result["run_name"].split("/")[2:5]).replace(":", " ")
            print(
                f"one layer, {shape}: {result['GFLOP/s']:.0f} GFLOP/s, "
                f"{result['share']:.0%} of {result['peak']:.0f}"
            )


def compare_prediction(workload: Workload, files: list[Path], threads: int, rounds: int) -> None:
    """`files` are the model and then the data."""
    answers = with_gatework.run("predict", *files).lines
    ours = np.array([list(answer["probabilities"].values())[1] for answer in answers], np.float32)
    articles = workload.single_articles()
    onnx = with_onnxruntime.Predictor(workload, threads)
    pytorch = with_pytorch.Predictor(workload)
    check_agreement("ONNX Runtime", onnx, workload.sorted_batches(64), ours)
    check_agreement("PyTorch", pytorch, articles, ours)

    predictors: dict[str, Predictor] = {"ONNX Runtime": onnx, "PyTorch": pytorch}
    race(
        "predicting all rows, seconds",
        lambda: with_gatework.run("predict", *files).seconds,
        {
            f"{name} in sorted batches of {size}": partial(
                time_predictions, predictor, workload.sorted_batches(size)
            )
            for name, predictor in predictors.items()
            for size in (8, 16, 32, 64, 256)
        },
        rounds,
    )
    predictors["ONNX Runtime on one thread"] = with_onnxruntime.Predictor(workload, 1)
    race(
        "predicting one article, milliseconds",
        lambda: float(with_gatework.run_benchmark("article_bench", *files)[0]["real_time"]),
        {
            name: partial(time_predictions, predictor, articles, len(articles) / 1000)
            for name, predictor in predictors.items()
        },
        rounds,
    )


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("isot", type=Path, help="a folder with ISOT's Fake.csv and True.csv")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["layer", "train", "predict"])
    options = parser.parse_args()
    sources = {"fake": options.isot / "Fake.csv", "real": options.isot / "True.csv"}

    machine = with_gatework.run("info").lines[0]
    with_pytorch.configure(machine["threads"])
    print(
        f"{machine['cpu']}, {machine['instruction_set']}, {machine['threads']} threads; "
        f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}"
    )
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "bilstm.safetensors"
        first = with_gatework.train_epoch(sources, model)
        workload = load_workload(model, sources)
        tokens = first.lines[0]["history"][0]["tokens"]
        if tokens != workload.token_count:
            raise SystemExit(f"gatework has {tokens} tokens and the peers {workload.token_count}")
        print(f"{tokens:,} tokens; gatework trains in {first.peak_megabytes:.0f} MB")

        if options.only in (None, "layer"):
            compare_layer(options.rounds)
        if options.only in (None, "predict"):
            files = [model, *sources.values()]
            compare_prediction(workload, files, machine["threads"], options.rounds)
        if options.only in (None, "train"):
            race(
                "training one epoch, seconds",
                lambda: with_gatework.train_epoch(sources, model).seconds,
                {
                    "PyTorch with fused Adam": partial(with_pytorch.time_epoch, workload, False),
                    "PyTorch with SparseAdam": partial(with_pytorch.time_epoch, workload, True),
                },
                options.rounds,
            )


if __name__ == "__main__":
    main()
