"""Layers, training and prediction beside PyTorch, ONNX Runtime and Keras."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

import with_gatework
import with_keras
import with_onnxruntime
import with_openvino
import with_pytorch
import with_pytorch_default
from compare_reading import write_vectors
from race import Timer, Trial, race
from with_gatework import Training
from workload import Batch, Predictor, check_agreement, read_rows, report_verdicts


def time_predictions(predictor: Predictor, batches: list[Batch], unit: float = 1) -> float:
    predictor(batches[0])
    start = time.perf_counter()
    for batch in batches:
        predictor(batch)
    return (time.perf_counter() - start) / unit


def layer(trial: Trial) -> None:
    options = ["--benchmark_filter=fused", f"--benchmark_repetitions={trial.rounds + 1}"]
    for result in with_gatework.run_benchmark("layer_bench", *options):
        if result.get("aggregate_name") == "median":
            shape = ", ".join(result["run_name"].split("/")[1:5]).replace(":", " ")
            print(
                f"one layer, {shape}: {result['GFLOP/s']:.0f} GFLOP/s, "
                f"{result['share']:.0%} of {result['peak']:.0f}"
            )


def predict(trial: Trial) -> None:
    race_prediction(trial, Training(trial.isot, trial.folder / "bilstm"), {})


def race_prediction(trial: Trial, training: Training, other_interfaces: dict[str, Timer]) -> None:
    [workload] = training.prepare()
    ours = training.probabilities()
    articles = workload.single_articles()
    predictors: dict[str, Predictor] = {
        "ONNX Runtime in fp32": with_onnxruntime.Predictor(workload, trial.threads),
        "PyTorch in fp32": with_pytorch.Predictor(workload),
        "OpenVINO in fp32": with_openvino.Predictor(workload, trial.threads),
    }
    for name, predictor in predictors.items():
        check_agreement(name, predictor, articles, ours)
    rounded: dict[str, Predictor] = {
        "ONNX Runtime in int8": with_onnxruntime.Predictor(workload, trial.threads, int8=True),
        "OpenVINO as installed": with_openvino.Predictor(workload, trial.threads, fp32=False),
    }
    if "bf16" in with_pytorch.precisions():
        rounded["PyTorch in bf16"] = with_pytorch.Predictor(workload, bf16=True)
    report_verdicts("gatework in int8", training.probabilities("int8"), ours)
    some = [article for article in articles if article.lengths[0] > 0]
    for name, predictor in rounded.items():
        found = np.concatenate([predictor(article) for article in some])
        report_verdicts(name, found, ours[[article.rows[0] for article in some]])
    predictors |= rounded

    race(
        "predicting all rows, seconds",
        {"gatework in int8": partial(training.prediction_seconds, "int8")} | other_interfaces,
        {
            f"{name}, in sorted batches of {size}": partial(
                time_predictions, predictor, workload.sorted_batches(size)
            )
            for name, predictor in predictors.items()
            for size in (16, 64, 256)
        },
        trial.rounds,
        training.prediction_seconds,
    )

    def one_text(precision: str) -> float:
        arguments: list[str | Path] = [precision, training.model, *training.sources]
        return float(with_gatework.run_benchmark("article_bench", *arguments)[0]["real_time"])

    for precision in ("fp32", "int8"):
        alone = with_onnxruntime.Predictor(workload, 1, int8=precision == "int8")
        predictors[f"ONNX Runtime in {precision}, on one thread"] = alone
    race(
        "predicting one text from C++, milliseconds",
        {"gatework in int8": partial(one_text, "int8")},
        {
            name: partial(time_predictions, predictor, articles, len(articles) / 1000)
            for name, predictor in predictors.items()
        },
        trial.rounds,
        partial(one_text, "fp32"),
    )


def race_epochs(
    title: str,
    training: Training,
    epochs: Mapping[str, Callable[..., float]],
    rounds: int,
    other_interfaces: dict[str, Timer] | None = None,
) -> None:
    """`epochs` has PyTorch's for each optimiser."""
    print(f"training takes {with_gatework.megabytes(*training.arguments):.0f} MB")
    race(
        f"{title}, one epoch, seconds",
        {"gatework": training.process_seconds} | (other_interfaces or {}),
        {
            f"PyTorch in {precision} with {optimiser}": partial(epoch, bf16=bf16)
            for optimiser, epoch in epochs.items()
            for precision, bf16 in with_pytorch.precisions().items()
        },
        rounds,
        partial(training.process_seconds, "--precision=fp32"),
    )


def race_pytorch(
    title: str, training: Training, rounds: int, other_interfaces: dict[str, Timer] | None = None
) -> None:
    [workload] = training.prepare()
    articles = workload.single_articles()[:200]
    check_agreement("PyTorch", with_pytorch.Predictor(workload), articles, training.probabilities())
    epochs = {"fused Adam": partial(with_pytorch.time_epoch, workload, False)}
    if "lstm2.bias" not in workload.weights:  # the embedding of stacked-lstm is frozen
        epochs["SparseAdam"] = partial(with_pytorch.time_epoch, workload, True)
    race_epochs(title, training, epochs, rounds, other_interfaces)


def default(trial: Trial) -> None:
    training = Training(trial.isot, trial.folder / "default", ["--recipe=default", "--epochs=1"])
    tokens = with_gatework.run(*training.arguments).lines[0]["history"][0]["tokens"]
    workload = with_pytorch_default.Workload(training.model, training.sources)
    rows = np.flatnonzero(workload.inputs["lengths"])[::50]
    worst = np.abs(workload.probabilities(rows) - training.probabilities()[rows]).max()
    if tokens != workload.token_count or not worst < 1e-4:
        raise SystemExit(f"{tokens} and {workload.token_count} tokens; they differ by {worst}")
    print(f"{tokens:,} tokens; PyTorch agrees with gatework to {worst:.1e}")
    epochs = {
        "fused Adam": partial(workload.time_epoch, False),
        "SparseAdam": partial(workload.time_epoch, True),
    }
    race_epochs("default", training, epochs, trial.rounds)


def bilstm(trial: Trial) -> None:
    race_pytorch("bilstm", Training(trial.isot, trial.folder / "bilstm"), trial.rounds)


def stacked(trial: Trial) -> None:
    words = {word for row in read_rows(trial.isot) for word in row["title"].lower().split()}
    write_vectors(trial.folder / "few", sorted(words))
    flags = ["--recipe=stacked-lstm", "--epochs=1", f"--vectors={trial.folder / 'few'}"]
    race_pytorch(
        "stacked-lstm", Training(trial.isot, trial.folder / "stacked", flags), trial.rounds
    )


def average(trial: Trial) -> None:
    training = Training(trial.isot, trial.folder / "average", ["--recipe=average"])
    columns = training.prepare()
    sample = columns[1].batch(np.arange(0, len(columns[1].texts), 7))
    check_agreement(
        "Keras", partial(with_keras.probabilities, columns), [sample], training.probabilities()
    )
    peers: dict[str, Timer] = {
        "Keras, padded": partial(with_keras.time_training, columns, False),
        "Keras, sorted": partial(with_keras.time_training, columns, True),
    }
    race(
        "average, 20 epochs, whole process, seconds", training.process_seconds, peers, trial.rounds
    )
    race("average, 20 epochs, the loop, seconds", training.loop_seconds, peers, trial.rounds)
