"""Layers, training and prediction beside PyTorch, ONNX Runtime and Keras."""

import time
from functools import partial
from pathlib import Path

import numpy as np

import with_gatework
import with_keras
import with_onnxruntime
import with_openvino
import with_pytorch
from compare_reading import write_vectors
from race import Timer, Trial, race
from with_gatework import Training
from workload import Batch, Predictor, check_agreement, read_rows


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
            shape = ", ".join(result["run_name"].split("/")[2:5]).replace(":", " ")
            print(
                f"one layer, {shape}: {result['GFLOP/s']:.0f} GFLOP/s, "
                f"{result['share']:.0%} of {result['peak']:.0f}"
            )


def predict(trial: Trial) -> None:
    race_prediction(trial, Training(trial.isot, trial.folder / "bilstm"), {})


def race_prediction(trial: Trial, training: Training, other_interfaces: dict[str, Timer]) -> None:
    [workload] = training.prepare()
    files: list[str | Path] = [training.model, *training.sources]
    ours = training.probabilities()
    articles = workload.single_articles()
    onnx = with_onnxruntime.Predictor(workload, trial.threads)
    pytorch = with_pytorch.Predictor(workload)
    check_agreement("ONNX Runtime", onnx, workload.sorted_batches(64), ours)
    openvino = with_openvino.Predictor(workload, trial.threads)
    check_agreement("PyTorch", pytorch, articles, ours)
    check_agreement("OpenVINO", openvino, articles, ours)

    predictors: dict[str, Predictor] = {
        "ONNX Runtime": onnx,
        "PyTorch": pytorch,
        "OpenVINO": openvino,
    }
    race(
        "predicting all rows, seconds",
        {"gatework": training.prediction_seconds} | other_interfaces,
        {
            f"{name} in sorted batches of {size}": partial(
                time_predictions, predictor, workload.sorted_batches(size)
            )
            for name, predictor in predictors.items()
            for size in (8, 16, 32, 64, 256)
        },
        trial.rounds,
    )
    predictors["ONNX Runtime on one thread"] = with_onnxruntime.Predictor(workload, 1)
    race(
        "predicting one text from C++, milliseconds",
        lambda: float(with_gatework.run_benchmark("article_bench", *files)[0]["real_time"]),
        {
            name: partial(time_predictions, predictor, articles, len(articles) / 1000)
            for name, predictor in predictors.items()
        },
        trial.rounds,
    )


def race_pytorch(
    title: str, training: Training, rounds: int, other_interfaces: dict[str, Timer] | None = None
) -> None:
    [workload] = training.prepare()
    articles = workload.single_articles()[:200]
    check_agreement("PyTorch", with_pytorch.Predictor(workload), articles, training.probabilities())
    epoch = partial(with_pytorch.time_epoch, workload)
    peers: dict[str, Timer] = {"PyTorch with fused Adam": partial(epoch, False)}
    if "lstm2.bias" not in workload.weights:  # the embedding of stacked-lstm is frozen
        peers["PyTorch with SparseAdam"] = partial(epoch, True)
    print(f"training takes {with_gatework.megabytes(*training.arguments):.0f} MB")
    ours = {"gatework": training.process_seconds} | (other_interfaces or {})
    race(f"{title}, one epoch, seconds", ours, peers, rounds)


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
