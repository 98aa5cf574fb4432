"""A series as people really save it gives the clean file's forecast, or a message with its line."""

import numpy as np
import pandas as pd
import pytest

from series import forecast, refusal, saved, train, waves
from support import run, run_json

CLEAN = waves(noise=1).assign(y=lambda own: (own["y"] * 100).round(2))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return values_of(forecast(saved(CLEAN, tmp_path_factory.mktemp("clean") / "a.csv")))


def values_of(steps):
    return [step["values"]["y"] for step in steps]


def in_parts(frame):
    date = frame["date"].dt
    return pd.DataFrame({"Year": date.year, "Month": date.month, "Day": date.day, "y": frame["y"]})


@pytest.mark.parametrize(
    ("frame", "options", "first_time"),
    [
        (CLEAN[::-1], {}, "2021-02-04"),
        (CLEAN.sample(frac=1, random_state=0), {}, "2021-02-04"),
        (pd.concat([CLEAN, CLEAN[7:9]]), {}, "2021-02-04"),
        (CLEAN, {"index": True}, "2021-02-04"),
        (CLEAN.set_index("date").rename_axis(None), {"index": True}, "2021-02-04"),
        (CLEAN, {"date_format": "%d/%m/%Y"}, "04/02/2021"),
        (CLEAN, {"date_format": "%m/%d/%y"}, "02/04/21"),
        (CLEAN, {"date_format": "%Y%m%d"}, "20210204"),
        (CLEAN, {"date_format": "%b %d, %Y"}, "Feb 04, 2021"),
        (CLEAN, {"date_format": "%Y-%m-%dT%H:%M:%S.000Z"}, "2021-02-04T00:00:00.000Z"),
        (CLEAN, {"date_format": "%d.%m.%Y", "sep": ";", "decimal": ","}, "04.02.2021"),
        (CLEAN, {"encoding": "utf-8-sig", "lineterminator": "\r\n", "quoting": 1}, "2021-02-04"),
        (CLEAN.assign(y=CLEAN["y"].map("{:,.2f}".format)), {}, "2021-02-04"),
        (in_parts(CLEAN), {}, "2021-02-04"),
        (CLEAN[::-1].rename(columns={"date": "Datum"}), {"date_format": "%d.%m.%y"}, "04.02.21"),
        (CLEAN.rename(columns={"date": "time"}), {"date_format": "%Y%m%d"}, "20210204"),
        (pd.DataFrame({"time": np.arange(400) / 10, "y": CLEAN["y"]}), {}, 40),
        (CLEAN[["y"]], {}, None),
    ],
)
def test_a_variant_gives_the_same_forecast(tmp_path, expected, frame, options, first_time):
    steps = forecast(saved(frame, tmp_path / "a.csv", **options))
    assert values_of(steps) == expected
    assert steps[0].get("time") == first_time


@pytest.mark.parametrize(
    ("freq", "step"),
    [
        ("15min", "15 minutes"),
        ("250ms", "0.25 seconds"),
        ("B", "1 weekday"),
        ("W", "1 week"),
        ("28D", "4 weeks"),
        ("MS", "1 month"),
        ("ME", "1 month"),
        ("QE", "3 months"),
        ("YS", "1 year"),
    ],
)
def test_the_times_go_on_as_the_calendar_does(tmp_path, freq, step):
    whole = waves(106, freq=freq, start="1990-01-01")
    path = saved(whole[:98].drop(index=[20, 21, 50]), tmp_path / "a.csv")
    result, model = train(path, horizon=8)
    assert (result["step"], result["missing_steps"]) == (step, 3)
    times = [one["time"] for one in run_json("predict", model, path)]
    assert [*pd.to_datetime(times)] == [*whole["date"][98:]]


def test_months_whose_dates_could_be_read_either_way_are_months(tmp_path):
    for pattern, first in {"%d/%m/%Y": "01/05/2028", "%m/%d/%Y": "05/01/2028"}.items():
        path = saved(waves(100, freq="MS"), tmp_path / "a.csv", date_format=pattern)
        assert forecast(path)[0]["time"] == first


def test_a_change_to_summer_time_is_no_gap(tmp_path):
    times = pd.date_range("2024-03-20", periods=400, freq="h", tz="Europe/Berlin")
    path = saved(CLEAN.assign(date=times), tmp_path / "a.csv")
    result, model = train(path)
    assert (result["step"], result["missing_steps"]) == ("1 hour", 0)
    assert run_json("predict", model, path)[0]["time"] == "2024-04-05 17:00:00+02:00"


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "null", "?", "#N/A"])
def test_a_missing_value_is_the_same_as_a_missing_row(tmp_path, mark):
    holed = CLEAN.assign(y=CLEAN["y"].mask(CLEAN.index.isin([30, 397])))
    whole = ("--valid-fraction=0", "--test-fraction=0")
    marked = forecast(saved(holed, tmp_path / "a.csv", na_rep=mark), *whole)
    assert marked == forecast(saved(holed.dropna(), tmp_path / "b.csv"), *whole)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("2020-01-10,oops", "a.csv:11: 'oops' in the column 'y' is not a number"),
        ("2020-01-10,inf", "a.csv:11: 'inf' in the column 'y' is past the limit"),
        ("2020-01-09,1", "a.csv:11: the time 2020-01-09 is repeated from"),
        ("2020-02-30,1", "a.csv:11: '2020-02-30' is not a time like those above it"),
        (",1", "a.csv:11: '' is not a time"),
        ("2020-01-09 01:00,1", "a.csv:11: this row is 0.0417 steps of 1 day after"),
        ("2920-01-10,1", "and gaps are past the limit"),
        ("2020-01-10,1,2", "a.csv:11: "),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, line, words):
    lines = CLEAN.to_csv(index=False).splitlines()
    lines[10] = line
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert words in refusal(tmp_path / "a.csv")
    assert not (tmp_path / "a.model").exists()


@pytest.mark.parametrize(
    ("separator", "cells", "mean"),
    [
        (",", ["1,003", "1,005"], 1004),
        (",", ["1.003", "1.005"], 1.004),
        (";", ["1,003", "1,005"], 1.004),
        (";", ["1.003", "999"], 1001),
        (";", ["1\u00a0002,5", "999,5"], 1001),
        ("\t", ["1,003", "999"], 1001),
        (";", ["1.003", "1.005"], None),
        ("\t", ["1,003", "1,005"], None),
    ],
)
def test_a_mark_that_may_mean_either_is_settled_or_refused(tmp_path, separator, cells, mean):
    path = saved(CLEAN.assign(y=cells * 200), tmp_path / "a.csv", sep=separator)
    if mean is None:
        assert "may have a mark for thousands or for decimals" in refusal(path)
    else:
        assert np.mean(values_of(forecast(path))) == pytest.approx(mean, rel=0.002)


def test_a_series_too_short_for_its_window_is_refused(tmp_path):
    short = saved(CLEAN[:20], tmp_path / "short.csv")
    assert "short.csv:21: the series that ends here is too short" in refusal(short, "--window=24")
    _, model = train(saved(CLEAN, tmp_path / "a.csv"), "--window=24")
    for command in ("predict", "eval"):
        assert "it has 20 steps" in run(command, model, short, status=1).stderr
    weekly = saved(waves(freq="W"), tmp_path / "weekly.csv")
    assert "the model takes steps of 1 day" in run("predict", model, weekly, status=1).stderr


@pytest.mark.parametrize("period", [5, 24, 37, 100])
def test_the_season_is_found_without_a_calendar(tmp_path, period):
    frame = waves(2000, period, noise=1)[["y"]]
    frame["y"] += np.arange(2000) / 20
    assert train(saved(frame, tmp_path / "a.csv"), "--window=4")[0]["season"] == period


@pytest.mark.parametrize("walks", [False, True])
def test_noise_has_no_season(tmp_path, walks):
    noise = np.random.default_rng(0).normal(size=2000)
    frame = pd.DataFrame({"y": noise.cumsum() if walks else noise})
    assert train(saved(frame, tmp_path / "a.csv"), "--window=4")[0]["season"] == 1


HOURS = pd.date_range("2024-01-01", periods=100, freq="h")


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ({"date": pd.period_range("1990-01", periods=100, freq="M").strftime("%Y%m")}, "199805"),
        ({"when": pd.period_range("1990Q1", periods=100, freq="Q")[::-1]}, "2015Q1"),
        (
            {"date": pd.period_range(end="2019-02", periods=100, freq="M").strftime("%Y-%m-28")},
            "2019-03-28",
        ),
        (
            {"date": pd.bdate_range(end="2024-05-31", periods=100) + pd.Timedelta("23:59:00")},
            "2024-06-03 23:59:00",
        ),
        ({"date": HOURS.date, "hour": HOURS.hour}, "2024-01-05 04:00"),
        ({"step": np.arange(200_001, 200_101)}, 200_101),
    ],
)
def test_the_next_time_is_written_as_the_others_are(tmp_path, times, following):
    frame = pd.DataFrame(times | {"y": CLEAN["y"][:100]})
    assert forecast(saved(frame, tmp_path / "a.csv"))[0]["time"] == following


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("week %W of %Y", "a.csv:2: 'week 00 of 1950' is not a time"),
        ("%b-%y", "a.csv:230: the century"),
    ],
)
def test_a_time_that_cannot_be_read_is_never_passed_over(tmp_path, pattern, words):
    path = saved(waves(freq="MS", start="1950-01-01"), tmp_path / "a.csv", date_format=pattern)
    assert words in refusal(path)
    assert train(path, "--time=none")[0]["time"] == []


def test_a_later_file_may_rename_the_time_but_not_the_target(tmp_path):
    _, model = train(saved(CLEAN, tmp_path / "a.csv"))
    renamed = saved(CLEAN.rename(columns={"date": "when"}), tmp_path / "b.csv")
    assert run_json("predict", model, renamed) == run_json("predict", model, tmp_path / "a.csv")
    said = run("predict", model, saved(CLEAN.rename(columns={"y": "z"}), renamed), status=1).stderr
    assert said.endswith("the model reads 'y', and there is no such column among 'date', 'z'\n")


def test_a_name_is_one_series_however_its_accent_is_stored(tmp_path):
    frame = CLEAN.assign(shop=["caf\u00e9", "cafe\u0301"] * 200)
    assert train(saved(frame, tmp_path / "a.csv"), "--group=shop")[0]["series"] == 1


def test_a_row_of_units_is_named_as_the_fault(tmp_path):
    lines = CLEAN.to_csv(index=False).splitlines()
    (tmp_path / "a.csv").write_text("\n".join([lines[0], "-,kWh", *lines[1:]]))
    assert "a.csv:2: '-' is not a time" in refusal(tmp_path / "a.csv")
