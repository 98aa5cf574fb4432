"""What a forecaster learns, and how it is scored."""

import os
import pickle
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open

import gatework
from series import QUICK, forecast, saved, train, train_arguments, waves
from support import PROGRAM, run, run_json

FAST = {"epochs": 1, "forecast__epoch_windows": 1, "lstm1__hidden": 8, "threads": 1}


def test_a_target_and_a_horizon_are_enough(tmp_path):
    whole = waves(412)
    path = saved(whole[:400], tmp_path / "a.csv")
    result, model = train(path, horizon=12, quick=())
    assert (result["step"], result["season"], result["window"] % 12) == ("1 day", 12, 0)
    assert result["split"] == {"train": 320, "valid": 40, "test": 40}
    steps = run_json("predict", model, path)
    assert [step["time"] for step in steps] == [*whole["date"][400:].dt.strftime("%Y-%m-%d")]
    assert [step["step"] for step in steps] == [*range(1, 13)]
    assert [step["values"]["y"] for step in steps] == pytest.approx([*whole["y"][400:]], abs=0.5)
    assert all(step["low"]["y"] < step["values"]["y"] < step["high"]["y"] for step in steps)


def test_the_baselines_are_those_of_numpy_and_skip_missing_values(tmp_path):
    frame = waves(noise=1)
    frame.loc[[100, 350, 351, 390], "y"] = np.nan
    path = saved(frame.drop(index=[370]), tmp_path / "a.csv")
    frame.loc[370, "y"] = np.nan
    result, _ = train(path, "--window=24", "--test-fraction=0.2")
    assert (result["missing_values"], result["missing_steps"]) == (4, 1)
    y, filled = frame["y"].to_numpy(), frame["y"].ffill().to_numpy()
    begin = result["split"]["train"] + result["split"]["valid"]
    steps = np.arange(begin, 397)[:, None] + np.arange(4)
    scale = np.nanstd(y[: result["split"]["train"]])
    for name, guess in {
        "last_value": filled[steps[:, :1] - 1],
        "seasonal": filled[steps - 12],
    }.items():
        errors = (guess - y[steps]) / scale
        expected = {"mse": np.nanmean(errors**2), "mae": np.nanmean(np.abs(errors))}
        assert result["test"]["baselines"][name] == pytest.approx(expected)
    assert result["test"]["values"] == np.isfinite(y[steps]).sum()


def test_eval_scores_the_forecasts_that_predict_gives(tmp_path):
    frame = waves(noise=1)
    _, model = train(saved(frame, tmp_path / "a.csv"), "--window=24")
    later = waves(28, noise=1, seed=1, start="2030-01-01")
    steps = run_json("predict", model, saved(later[:24], tmp_path / "past.csv"))
    (scores,) = run_json("eval", model, saved(later, tmp_path / "later.csv"))
    errors = np.array([step["values"]["y"] for step in steps]) - later["y"][24:]
    assert scores["forecasts"] == 1
    assert scores["columns"]["y"]["mse"] == pytest.approx(np.mean(errors**2))
    assert scores["mse"] == pytest.approx(np.mean(errors**2) / np.var(frame["y"][:320]))
    assert "learnt from" not in str(scores["warnings"])
    assert "learnt from" in run("eval", model, tmp_path / "a.csv").stderr


def spoiled(frame, first):
    other = frame.copy()
    other.loc[first:, "y"] = -1000 * waves(seed=5, period=5)["y"][first:]
    other.loc[first + 3 : first + 6, "y"] = np.nan
    other.loc[first:, ["x", "kind"]] = [1e6, "new"]
    return other


@pytest.fixture
def mixed():
    frame = waves(noise=1).assign(x=np.arange(400.0) % 7, kind=[*"abcd"] * 100)
    frame.loc[318:319, ["y", "x"]] = np.nan  # which only a later row could be used to fill
    return frame


def test_no_test_row_reaches_the_model(tmp_path, mixed):
    _, clean = train(saved(mixed, tmp_path / "a.csv"), "--features=x,kind")
    _, other = train(saved(spoiled(mixed, 360), tmp_path / "b.csv"), "--features=x,kind")
    assert clean.read_bytes() == other.read_bytes()


def test_no_validation_row_reaches_the_scaling_or_the_weights(tmp_path, mixed):
    def learnt(frame, name):
        with safe_open(train(saved(frame, tmp_path / name), "--features=x,kind")[1], "np") as file:
            layers = [key for key in file.keys() if key.startswith(("dense", "lstm"))]  # noqa: SIM118
            facts = [file.metadata()[key] for key in ("data", "features", "recipe")]
            return facts, [file.get_tensor(key).tobytes() for key in layers]

    assert learnt(mixed, "a.csv") == learnt(spoiled(mixed, 320), "b.csv")


@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_feature_that_leads_the_target_is_used(tmp_path, kind):
    x = np.random.default_rng(0).integers(3, size=1500)
    frame = pd.DataFrame(
        {"x": x if kind == "number" else np.array([*"abc"])[x], "y": np.roll(x, 4)}
    )
    path = saved(frame, tmp_path / "a.csv")
    assert train(path, "--window=48")[0]["test"]["mse"] > 0.8
    assert train(path, "--window=48", "--features=x")[0]["test"]["mse"] < 0.1


def test_each_group_is_forecast_in_its_own_units_and_times(tmp_path):
    small = waves(300).assign(shop="small", y=lambda own: own["y"] / 1000)
    large = waves(290, seed=1).assign(shop="large", y=lambda own: own["y"] * 1000)
    new = waves(5, start="2020-10-01").assign(shop="new")
    path = saved(pd.concat([small, large, new]).sort_values("date"), tmp_path / "a.csv")
    _, model = train(path, "--group=shop", quick=())
    for command in ("predict", "eval"):
        assert "'new' has 5 steps" in run(command, model, path).stderr
    firsts = {step["group"]: step for step in run_json("predict", model, path) if step["step"] == 1}
    assert {name: step["time"] for name, step in firsts.items()} == {
        "small": "2020-10-27",
        "large": "2020-10-17",
    }
    assert firsts["small"]["values"]["y"] == pytest.approx(0.050, rel=0.01)
    assert firsts["large"]["values"]["y"] == pytest.approx(54_330, rel=0.01)


def test_the_intervals_hold_about_four_values_in_five(tmp_path):
    result, _ = train(saved(waves(4000, noise=2), tmp_path / "a.csv"), "--window=48")
    assert 0.74 < result["test"]["coverage"] < 0.86


def test_it_says_when_a_baseline_wins(tmp_path):
    path = saved(waves(noise=0), tmp_path / "a.csv")
    said = run(*train_arguments(path, *QUICK, "--set=forecast.ridge=false")).stderr
    assert "repeating the last season beats the model" in said


def test_a_constant_series_is_forecast_as_itself(tmp_path):
    steps = forecast(saved(waves().assign(y=7.5), tmp_path / "a.csv"))
    assert [step["values"]["y"] for step in steps] == pytest.approx([7.5] * 4, abs=0.01)


def test_held_out_files_continue_the_training_rows(tmp_path):
    frame = waves(noise=1)
    whole, _ = train(saved(frame, tmp_path / "a.csv"))
    valid, test = saved(frame[320:360], tmp_path / "v.csv"), saved(frame[350:], tmp_path / "t.csv")
    parts, _ = train(saved(frame[:320], tmp_path / "b.csv"), f"--valid={valid}", f"--test={test}")
    assert parts["test"] == whole["test"]
    said = run(*train_arguments(test, f"--test={tmp_path / 'b.csv'}"), status=1).stderr
    assert "b.csv:321: this held-out row comes before" in said


def test_the_threads_and_an_interruption_change_no_bit(tmp_path):
    path = saved(waves(noise=1), tmp_path / "a.csv")
    flags = ["--epochs=30", "--set=patience=0", "--set=forecast.epoch_windows=1000", "--quiet"]
    arguments, model = train_arguments(path, *flags), path.with_suffix(".model")
    run(*arguments, "--threads=1")
    expected = model.read_bytes()
    assert "finished already" in run(*arguments[:-1], "--resume").stderr
    model.unlink()
    with subprocess.Popen([PROGRAM, *arguments]) as process:
        while not Path(f"{model}.checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert "resuming after epoch" in run(*arguments[:-1], "--resume", "--threads=2").stderr
    assert model.read_bytes() == expected


def test_the_report_draws_the_forecasts(tmp_path, tab):
    path = saved(waves().assign(shop="<script>alert(1)</script>"), tmp_path / "a.csv")
    train(path, "--group=shop", f"--report={tmp_path / 'a.html'}")
    tab.goto((tmp_path / "a.html").as_uri())
    text = tab.inner_text("body")
    assert all(
        words in text for words in ("y of <script>", "80% interval", "Squared error by step")
    )
    assert "nan" not in tab.content().lower().replace("validation", "")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["serve", "MODEL"], "serve does not apply to"),
        (["export", "MODEL", "-o", "a.onnx"], "which is a forecaster; use predict, eval or info"),
        (["generate", "MODEL"], "generate does not apply to"),
        (["predict", "MODEL", "--input=a"], "--input does not apply to a forecaster"),
        (["explore", "DATA", "--recipe=forecast"], "explore is only for text classifiers"),
        (["compare", "DATA", "--recipes=sequences"], "which makes a sequence classifier"),
        (["train", "DATA", "-o", "MODEL", "--group=y"], "goes with --recipe forecast or --recipe"),
        (["train", "DATA", "-o", "MODEL", "--target=y"], "--horizon, the steps to look ahead"),
    ],
)
def test_what_does_not_apply_says_so(tmp_path, arguments, words):
    path = saved(waves(), tmp_path / "a.csv")
    places = {"DATA": path, "MODEL": train(path)[1]}
    assert words in run(*[places.get(one, one) for one in arguments], status=1).stderr


def test_python_trains_the_programs_model(tmp_path):
    frame = waves(noise=1).assign(kind=[*"abcd"] * 100)
    path = saved(frame, tmp_path / "a.csv")
    _, file = train(path, "--features=kind", "--test-fraction=0")
    model = gatework.Forecaster("y", 4, features=["kind"], **FAST).fit(frame)
    model.save(tmp_path / "python")
    assert (tmp_path / "python").read_bytes() == file.read_bytes()
    found = model.predict(frame)
    assert [*found] == ["date", "step", "y", "y_low", "y_high"]
    assert [*found["date"]] == [*waves(404)["date"][400:]]
    assert [*found["y_low"]] == [step["low"]["y"] for step in run_json("predict", file, path)]
    for other in (gatework.Forecaster.load(file), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(other.predict(frame), found)
    with pytest.warns(UserWarning):
        assert model.evaluate(frame)["mse"] == run_json("eval", file, path)[0]["mse"]
    with pytest.raises(gatework.Error, match="is a forecaster, and a text classifier is needed"):
        gatework.Classifier.load(file)


def test_python_keeps_the_types_of_times_and_groups():
    one = waves(freq="h").assign(date=lambda own: own["date"].dt.tz_localize("Asia/Tokyo"))
    frame = pd.concat([one.assign(shop=7), one.assign(shop=8)]).set_index("date")
    found = gatework.Forecaster("y", 2, group="shop", **FAST).fit(frame).predict(frame)
    assert [*found["shop"]] == [7, 7, 8, 8]
    assert found["date"][0] == one["date"].iloc[-1] + pd.Timedelta(hours=1)
    assert found["date"].dtype == one["date"].dtype
    plain = {"y": one["y"].tolist()}
    assert [*gatework.Forecaster("y", 2, **FAST).fit(plain).predict(plain)["step"]] == [1, 2]
    with pytest.raises(gatework.Error, match="give target one of these names"):
        gatework.Forecaster("z", 2).fit(plain)
    with pytest.raises(gatework.NotFittedError):
        gatework.Forecaster("y", 2).predict(plain)


@pytest.mark.skipif("GATEWORK_DATA" not in os.environ, reason="needs the real data")
def test_it_beats_both_baselines_on_the_airline_passengers(tmp_path):
    path = Path(os.environ["GATEWORK_DATA"]) / "series/airline-passengers.csv"
    (result,) = run_json("train", path, "-o", tmp_path / "m", "--target=Passengers", "--horizon=12")
    assert result["season"] == 12
    assert 2 * result["test"]["mse"] < result["test"]["baselines"]["seasonal"]["mse"]


def test_an_outage_widens_the_intervals_only_while_it_lasts(tmp_path):
    frame = waves(600, noise=0.5)
    frame.loc[400:499, "y"] = np.nan
    path = saved(frame, tmp_path / "a.csv")
    _, model = train(path, "--window=48", "--valid-fraction=0.3", quick=())

    def width(rows):
        first = run_json("predict", model, saved(frame[:rows], tmp_path / "b.csv"))[0]
        return first["high"]["y"] - first["low"]["y"]

    assert width(600) < 3 < 7 < width(500)
    assert (
        "no value in the last 100 of the steps" in run("predict", model, tmp_path / "b.csv").stderr
    )


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range(end="2023-10-30", periods=102, tz="Europe/Berlin"),
        pd.date_range(end="2023-12-01", periods=102, freq="MS", tz="Europe/Berlin"),
        *(pd.period_range("1900", periods=102, freq=freq) for freq in "WMQY"),
        pd.timedelta_range(0, periods=102, freq="500ms"),
    ],
)
def test_python_continues_any_index_of_times(times):
    past = pd.Series(waves(100)["y"].to_numpy(), times[:100], name="y")
    found = gatework.Forecaster("y", 2, **FAST).fit(past).predict(past)
    assert [*found.iloc[:, 0]] == [*times[100:]]
