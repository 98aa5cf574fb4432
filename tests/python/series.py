"""Made-up series, and the commands that tests of the forecaster repeat."""

import numpy as np
import pandas as pd

from support import run, run_json

QUICK = ("--epochs=1", "--set=forecast.epoch_windows=1", "--set=lstm1.hidden=8", "--threads=1")


def waves(rows=400, period=12, noise=0.1, seed=0, freq="D", start="2020-01-01"):
    """A season on a level of 50, in the columns `date` and `y`."""
    steps = np.arange(rows)
    y = 50 + 5 * np.sin(2 * np.pi * steps / period)
    y += noise * np.random.default_rng(seed).normal(size=rows)
    return pd.DataFrame({"date": pd.date_range(start, periods=rows, freq=freq), "y": y.round(4)})


def saved(frame, path, **options):
    frame.to_csv(path, **{"index": False} | options)
    return path


def train_arguments(path, *flags, horizon=4):
    model = path.with_suffix(".model")
    return ["train", path, "-o", model, "--target=y", f"--horizon={horizon}", *flags]


def train(path, *flags, horizon=4, quick=QUICK):
    """Gives the JSON and the model's file."""
    (result,) = run_json(*train_arguments(path, *quick, *flags, horizon=horizon))
    return result, path.with_suffix(".model")


def refusal(path, *flags):
    return run(*train_arguments(path, *QUICK, *flags), status=1).stderr


def forecast(path, *flags, horizon=4):
    return run_json("predict", train(path, *flags, horizon=horizon)[1], path)
