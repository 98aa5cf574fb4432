"""The Python package beside the command line, and beside importing PyTorch."""

import subprocess
import sys
from functools import partial

import numpy as np
import torch
from safetensors.torch import load_file, save_file

import gatework
from race import Trial, race, seconds_of
from with_gatework import Training
from workload import read_rows


def import_seconds(module: str) -> float:
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def round_trip(trial: Trial) -> None:
    there, back = (torch.nn.LSTM(20, 50, 3, bidirectional=True, batch_first=True) for _ in range(2))
    save_file(there.state_dict(), trial.folder / "theirs")
    ours = gatework.LSTM.load(trial.folder / "theirs")
    ours.save(trial.folder / "ours")
    back.load_state_dict(load_file(trial.folder / "ours"))
    x = torch.randn(4, 30, 20)
    with torch.no_grad():
        gaps = [np.abs(there(x)[0].numpy() - np.asarray(y)).max() for y in (ours(x), back(x)[0])]
    print(f"an nn.LSTM differs by {gaps[0]:.1e} in gatework, and by {gaps[1]:.1e} once it is back")


def python(trial: Trial) -> None:
    round_trip(trial)
    peer = {"torch": partial(import_seconds, "torch")}
    race("importing, seconds", partial(import_seconds, "gatework"), peer, trial.rounds)
    rows = list(read_rows(trial.isot))
    x, y = [(row["title"], row["text"]) for row in rows], [row["label"] for row in rows]
    for recipe in ("tfidf-pa", "bilstm"):
        training = Training(trial.isot, trial.folder / recipe, [f"--recipe={recipe}", "--epochs=1"])
        classifier = gatework.Classifier(recipe, epochs=1, valid_fraction=0, device="cpu")
        race(
            f"fitting {recipe} from Python, seconds",
            partial(seconds_of, partial(classifier.fit, x, y)),
            {"the command line": training.process_seconds},
            1 if recipe == "bilstm" else trial.rounds,
        )
        race(
            f"predicting with {recipe} from Python, seconds",
            partial(seconds_of, partial(classifier.predict_proba, x)),
            {"the command line": partial(training.prediction_seconds, classifier.precision_)},
            trial.rounds,
        )
    linear = gatework.Classifier.load(trial.folder / "tfidf-pa")
    seconds = seconds_of(lambda: [linear.predict(["senate vote"]) for _ in range(10_000)])
    print(f"one call of predict on two words takes {100 * seconds:.1f} microseconds in all")
