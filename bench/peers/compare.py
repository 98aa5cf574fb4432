"""Times the `bilstm` recipe on the CPU beside PyTorch and ONNX Runtime, and prints the ratios."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import onnxruntime
import torch

import with_gatework
import with_onnxruntime
import with_pytorch
from race import race
from workload import Batch, Predictor, Workload, check_agreement


def time_predictions(predictor: Predictor, batches: list[Batch], unit: float = 1) -> float:
    predictor(batches[0])
    start = time.perf_counter()
    for batch in batches:
        predictor(batch)
    return (time.perf_counter() - start) / unit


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
    ours = with_gatework.probabilities(files, "cpu")
    articles = workload.single_articles()
    onnx = with_onnxruntime.Predictor(workload, threads)
    pytorch = with_pytorch.Predictor(workload)
    check_agreement("ONNX Runtime", onnx, workload.sorted_batches(64), ours)
    check_agreement("PyTorch", pytorch, articles, ours)

    predictors: dict[str, Predictor] = {"ONNX Runtime": onnx, "PyTorch": pytorch}
    race(
        "predicting all rows, seconds",
        lambda: with_gatework.run("predict", *files, "--device", "cpu").seconds,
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
        workload = with_gatework.prepare(sources, model, "cpu")
        if options.only in (None, "layer"):
            compare_layer(options.rounds)
        if options.only in (None, "predict"):
            files = [model, *sources.values()]
            compare_prediction(workload, files, machine["threads"], options.rounds)
        if options.only in (None, "train"):
            print(f"training takes {with_gatework.training_megabytes(sources, model):.0f} MB")
            race(
                "training one epoch, seconds",
                lambda: with_gatework.train_epoch(sources, model, "cpu").seconds,
                {
                    "PyTorch with fused Adam": partial(with_pytorch.time_epoch, workload, False),
                    "PyTorch with SparseAdam": partial(with_pytorch.time_epoch, workload, True),
                },
                options.rounds,
            )


if __name__ == "__main__":
    main()
