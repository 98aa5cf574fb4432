"""Classes for sequences of numbers, or for their steps, from the command line."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from series import saved
from support import run, run_json


def slopes(count=120, seed=0):
    """Only the order of a sequence's values tells its class."""
    random = np.random.default_rng(seed)
    parts = []
    for number in range(count):
        x = np.linspace(-1, 1, random.integers(5, 15)) * (1 if number % 2 else -1)
        x = (500 + 100 * (x + 0.1 * random.normal(size=len(x)))).round(2)
        kind = "up" if number % 2 else "down"
        parts.append(
            pd.DataFrame({"id": f"s{number}", "step": range(len(x)), "x": x, "kind": kind})
        )
    return pd.concat(parts, ignore_index=True)


def arguments(path, *flags):
    return [
        "train",
        path,
        "-o",
        path.with_suffix(".model"),
        "--recipe=sequences",
        "--label=kind",
        *flags,
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = saved(slopes(), tmp_path_factory.mktemp("slopes") / "a.csv")
    (result,) = run_json(*arguments(path, "--group=id", "--epochs=8"))
    return result, path.with_suffix(".model")


def test_it_learns_a_class_for_each_sequence(trained, tmp_path):
    result, model = trained
    assert result["split"] == {"train": 96, "valid": 12, "test": 12}
    assert run_json("info", model)[0]["features"] == ["x"]
    other = slopes(30, seed=1)
    (scores,) = run_json("eval", model, saved(other, tmp_path / "b.csv"))
    assert (scores["accuracy"], scores["confusion"]) == (1, [[15, 0], [0, 15]])
    answers = run_json("predict", model, saved(other.drop(columns="kind"), tmp_path / "c.csv"))
    firsts = other.drop_duplicates("id")
    assert [(one["group"], one["label"], one["line"]) for one in answers] == [
        *zip(firsts["id"], firsts["kind"], firsts.index + 2, strict=True)
    ]


def test_rows_in_any_order_give_the_same_answers(trained, tmp_path):
    def answers(frame):
        lines = run_json("predict", trained[1], saved(frame, tmp_path / "a.csv"))
        return {one["group"]: one["probabilities"] for one in lines}

    frame = slopes(10)
    assert answers(frame.sample(frac=1, random_state=0)[[*frame][::-1]]) == answers(frame)


def test_an_index_is_no_feature_and_a_second_label_is_pointed_out(tmp_path):
    frame = slopes().sort_values("kind", kind="stable", ignore_index=True)
    frame = frame.assign(
        row=frame.index + 1, code=frame["kind"].str[0], subject=frame["id"].factorize()[0]
    )
    path = saved(frame, tmp_path / "a.csv", index=True)
    said = run(*arguments(path, "--group=id", "--epochs=1")).stderr
    for name in ("code", "subject"):
        assert f"the column '{name}' alone gives each sequence's class away" in said
    assert run_json("info", path.with_suffix(".model"))[0]["features"] == ["x", "code", "subject"]


def test_no_test_sequence_reaches_the_weights(tmp_path):
    path = saved(slopes(), tmp_path / "a.csv")

    def answers(test):
        run(
            *arguments(
                path, "--group=id", "--epochs=1", f"--test={saved(test, tmp_path / 't.csv')}"
            )
        )
        return run_json("predict", path.with_suffix(".model"), path)

    assert answers(slopes(10)) == answers(slopes(20, seed=1).assign(x=1e6))


def test_it_learns_a_class_at_each_step_of_one_recording(tmp_path):
    x = np.random.default_rng(0).normal(size=4000)
    frame = pd.DataFrame({"x": x, "kind": (np.roll(x, 2) > 0).astype(int)})
    path = saved(frame, tmp_path / "a.csv")
    (result,) = run_json(*arguments(path, "--set=sequences.piece=32"))
    assert result["split"] == {"train": 3200, "valid": 400, "test": 400}
    assert result["test"]["accuracy"] > 0.9
    answers = run_json("predict", path.with_suffix(".model"), path)
    assert [one["line"] for one in answers] == [*range(2, 4002)]
    assert np.mean([one["label"] for one in answers] == frame["kind"]) > 0.9


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("x", "oops", "a.csv:5: 'oops' in the column 'x' is not a number"),
        ("id", "", "a.csv:5: the column 'id' is blank"),
        ("kind", "sideways", "a.csv:5: the label 'sideways' is not one of the model's classes"),
        ("kind", "up", "a.csv:5: the model gives one class to a sequence"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(trained, tmp_path, column, value, words):
    frame = slopes(4).astype(str)
    frame.loc[3, column] = value
    assert words in run("eval", trained[1], saved(frame, tmp_path / "a.csv"), status=1).stderr


def test_the_report_is_as_for_text(trained, tmp_path, tab):
    wrong = saved(slopes(6).assign(kind="up"), tmp_path / "a.csv")
    run("eval", trained[1], wrong, f"--report={tmp_path / 'a.html'}")
    tab.goto((tmp_path / "a.html").as_uri())
    text = tab.inner_text("body")
    assert all(words in text for words in ("On 6 sequences", "Confusion matrix", "id s0"))


@pytest.mark.skipif("GATEWORK_DATA" not in os.environ, reason="needs the real data")
def test_it_tells_the_speakers_of_the_vowels(tmp_path):
    folder = Path(os.environ["GATEWORK_DATA"]) / "vowels"
    flags = ["--recipe=sequences", "--group=utterance", "--label=speaker", "-o", tmp_path / "m"]
    results = [
        run_json(
            "train", folder / "train.csv", *flags, "--test", folder / "test.csv", "--seed", seed
        )
        for seed in (1, 2, 3)
    ]
    assert np.mean([result["test"]["accuracy"] for (result,) in results]) >= 0.96


def test_a_step_with_no_label_is_still_read(tmp_path):
    x = np.random.default_rng(0).normal(size=4000)
    frame = pd.DataFrame({"x": x, "kind": np.where(np.roll(x, 1) > 0, "up", "down")})
    frame.loc[::2, "kind"] = ""
    (result,) = run_json(*arguments(saved(frame, tmp_path / "a.csv"), "--set=sequences.piece=32"))
    assert result["split"] == {"train": 1600, "valid": 200, "test": 200}
    assert min(result["test"]["accuracy"], result["history"][-1]["valid_accuracy"]) > 0.9


def test_one_wrong_label_does_not_change_the_task(tmp_path):
    frame = slopes()
    frame.loc[3, "kind"] = "up"
    command = arguments(saved(frame, tmp_path / "a.csv"), "--group=id", "--epochs=1")
    assert "a.csv:5: the label changes here" in run(*command, status=1).stderr
    assert "a class for each step" in run(*command, "--set=sequences.answers=steps").stderr


def test_a_repeated_time_is_pointed_out_and_many_are_refused(tmp_path):
    frame = slopes()
    frame.loc[3, "step"] = 2
    path = saved(frame, tmp_path / "a.csv")
    assert (
        "a.csv:5: the time in 'step' is repeated"
        in run(*arguments(path, "--group=id", "--epochs=1")).stderr
    )
    assert "give each sequence a name of its own" in run(*arguments(path), status=1).stderr
