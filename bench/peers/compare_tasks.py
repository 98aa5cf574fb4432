"""Forecasting, classifying sequences and modelling text, beside PyTorch and ridge regression."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import Ridge

import with_gatework
import with_pytorch
import with_pytorch_tasks
from race import Trial, race

ETT_COLUMNS = ["HUFL", "HULL", "MUFL", "MULL", "LUFL", "LULL", "OT"]
# A file's targets, horizon, and shares for validation and testing.
SERIES = {
    "ETTh1": (ETT_COLUMNS, 96, 0.2, 0.2),
    "pollution": (["pm2.5"], 24, 0.1, 0.2),
    "daily-min-temperatures": (["Temp"], 7, 0.1, 0.2),
    "airline-passengers": (["Passengers"], 12, 0.15, 0.2),
}
Arguments = list[str | Path]


def read_series(trial: Trial, name: str) -> tuple[pd.DataFrame, Arguments]:
    """Papers use the first 14,400 rows of ETTh1."""
    frame = pd.read_csv(
        trial.data / "series" / f"{name}.csv", nrows=14_400 if name == "ETTh1" else None
    )
    frame.to_csv(trial.folder / "series.csv", index=False)
    targets, horizon, valid, test = SERIES[name]
    flags = [
        f"--target={','.join(targets)}",
        f"--horizon={horizon}",
        f"--valid-fraction={valid}",
        f"--test-fraction={test}",
    ]
    return frame, ["train", trial.folder / "series.csv", "-o", trial.folder / "model", *flags]


def race_training(
    trial: Trial,
    title: str,
    arguments: Arguments,
    peer: Callable[[dict[str, Any]], with_pytorch_tasks.Loop],
) -> None:
    result = with_gatework.run(*arguments).lines[0]
    epochs = len(result["history"])
    peers = {
        f"PyTorch in {precision}": partial(peer(result).seconds, epochs, bf16)
        for precision, bf16 in with_pytorch.precisions().items()
    }
    race(
        f"{title}, {epochs} epochs, s",
        lambda: with_gatework.run(*arguments).seconds,
        peers,
        trial.rounds,
    )


def forecast(trial: Trial) -> None:
    def peer(columns: torch.Tensor, result: dict[str, Any]) -> with_pytorch_tasks.Loop:
        sizes = (
            result["split"]["train"],
            result["split"]["valid"],
            result["window"],
            result["horizon"],
        )
        return with_pytorch_tasks.forecasting(columns, *sizes)

    for name, (targets, *_) in SERIES.items():
        frame, arguments = read_series(trial, name)
        known = frame[targets].ffill().bfill()
        columns = torch.tensor(((known - known.mean()) / known.std()).to_numpy(np.float32).T.copy())
        race_training(trial, f"forecasting {name}", arguments, partial(peer, columns))


def write_waves(path: Path, count: int, steps: int = 100) -> None:
    """Made-up sensor readings: six noisy waves, whose frequency is the class."""
    random = np.random.default_rng(0)
    labels = random.integers(6, size=(count, 1, 1))
    phases = random.uniform(0, 7, (count, 1, 6))
    x = np.sin(phases + (labels + 1) * np.arange(steps)[:, None] / 10)
    x += random.normal(size=x.shape)
    frame = pd.DataFrame(x.reshape(-1, 6).round(4), columns=[*"abcdef"])
    frame.assign(utterance=np.arange(count).repeat(steps), speaker=labels.repeat(steps)).to_csv(
        path, index=False
    )


def sequence_arguments(trial: Trial, path: Path) -> Arguments:
    flags = ["--recipe=sequences", "--group=utterance", "--label=speaker", "--test-fraction=0"]
    return ["train", path, "-o", trial.folder / "model", *flags]


def sequences(trial: Trial) -> None:
    def peer(path: Path, result: dict[str, Any]) -> with_pytorch_tasks.Loop:
        groups = [own for _, own in pd.read_csv(path).groupby("utterance")]
        x = [
            torch.tensor(own.drop(columns=["utterance", "speaker"]).to_numpy(np.float32))
            for own in groups
        ]
        labels = torch.tensor([own["speaker"].iloc[0] for own in groups])
        return with_pytorch_tasks.classifying(x, labels, result["split"]["train"])

    vowels, waves = trial.data / "vowels/train.csv", trial.folder / "waves.csv"
    write_waves(waves, 3000)
    for title, path in {"vowels": vowels, "3,000 waves": waves}.items():
        race_training(
            trial, f"classifying {title}", sequence_arguments(trial, path), partial(peer, path)
        )


def language_arguments(trial: Trial, path: Path) -> Arguments:
    return ["train", path, "-o", trial.folder / "model", "--recipe=char-lm", "--epochs=1"]


def language(trial: Trial) -> None:
    path = trial.data / "shakespeare/input.txt"
    tokens = torch.tensor([*path.read_bytes()]).unique(return_inverse=True)[1]

    def peer(result: dict[str, Any]) -> with_pytorch_tasks.Loop:
        split = result["split"]
        return with_pytorch_tasks.modelling(
            tokens[: split["train"] + split["valid"]], split["train"]
        )

    race_training(trial, "modelling Shakespeare", language_arguments(trial, path), peer)


def generate(trial: Trial) -> None:
    length, text = 20_000, trial.folder / "text.txt"
    text.write_bytes((trial.data / "shakespeare/input.txt").read_bytes()[:50_000])
    with_gatework.run(*language_arguments(trial, text))
    alphabet = len(with_gatework.run("info", trial.folder / "model").lines[0]["characters"]) + 1
    peers = {
        f"PyTorch in {'int8' if int8 else 'fp32'} on {threads}": partial(
            with_pytorch_tasks.generation_seconds, alphabet, length, int8, threads
        )
        for int8 in (False, True)
        for threads in {1, trial.threads}
    }

    def ours(*flags: str) -> float:
        return with_gatework.run(
            "generate", trial.folder / "model", f"--length={length}", *flags
        ).seconds

    both = {"gatework": ours, "gatework in int8": lambda: ours("--precision=int8")}
    race(f"generating {length:,} characters, s", both, peers, trial.rounds)


def growth(trial: Trial) -> None:
    """One epoch on some rows, and on ten times as many."""
    path, text = trial.folder / "data.csv", (trial.data / "shakespeare/input.txt").read_bytes()

    def series(scale: int) -> Arguments:
        hours = pd.date_range("1950", periods=50_000 * scale, freq="h")
        y = np.sin(hours.hour / 4) + np.random.default_rng(0).normal(size=len(hours))
        pd.DataFrame({"date": hours, "y": y}).to_csv(path, index=False)
        return [
            "train",
            path,
            "-o",
            trial.folder / "model",
            "--target=y",
            "--horizon=96",
            "--epochs=1",
        ]

    def readings(scale: int) -> Arguments:
        write_waves(path, 1000 * scale)
        return [*sequence_arguments(trial, path), "--epochs=1"]

    def characters(scale: int) -> Arguments:
        path.write_bytes(text[: 100_000 * scale])
        return [*language_arguments(trial, path), "--set=language.epoch_steps=1"]

    for prepare in (series, readings, characters):
        for scale in (1, 10):
            arguments = prepare(scale)
            seconds, memory = (
                with_gatework.run(*arguments).seconds,
                with_gatework.megabytes(*arguments),
            )
            print(f"{prepare.__name__} at {scale}x: {seconds:.2f} s, {memory:.0f} MB", flush=True)


def ridge_error(frame: pd.DataFrame, result: dict[str, Any]) -> float:
    """On the same centred windows, with the penalty that the validation rows choose."""
    window, horizon, split = result["window"], result["horizon"], result["split"]
    if len(frame) < sum(split.values()):  # days with no row
        frame = frame.set_index(pd.to_datetime(frame.iloc[:, 0])).asfreq("D")
    known = frame[result["target"]]
    known = (known - known[: split["train"]].mean()) / known[: split["train"]].std(ddof=0)
    view = np.lib.stride_tricks.sliding_window_view

    def part(begin: int, end: int) -> tuple[Any, Any]:
        x = view(known.ffill().to_numpy()[begin - window : end - horizon], window, 0).reshape(
            -1, window
        )
        y = view(known.to_numpy()[begin:end], horizon, 0).reshape(-1, horizon)
        mean = x.mean(1, keepdims=True)
        has_past = np.isfinite(mean[:, 0])
        return (x - mean)[has_past], (y - mean)[has_past]

    def error(model: Ridge, x: Any, y: Any) -> float:
        return float(np.nanmean((model.predict(x) - y) ** 2))

    ends = np.cumsum([*split.values()])
    (x, y), valid, test = part(window, ends[0]), part(ends[0], ends[1]), part(ends[1], ends[2])
    is_whole = np.isfinite(y).all(1)
    models = [Ridge(10.0**power).fit(x[is_whole], y[is_whole]) for power in range(-2, 6)]
    return error(min(models, key=lambda model: error(model, *valid)), *test)


def forecasts(trial: Trial) -> None:
    for name in SERIES:
        frame, arguments = read_series(trial, name)
        results = [with_gatework.run(*arguments, f"--seed={seed}").lines[0] for seed in (1, 2, 3)]
        mse, coverage = (
            statistics.mean(one["test"][key] for one in results) for key in ("mse", "coverage")
        )
        baselines = ", ".join(
            f"{key} {own['mse']:.3f}" for key, own in results[0]["test"]["baselines"].items()
        )
        print(
            f"{name}, window {results[0]['window']}: MSE {mse:.4f}, intervals hold {coverage:.1%}; "
            f"ridge {ridge_error(frame, results[0]):.4f}, {baselines}",
            flush=True,
        )
