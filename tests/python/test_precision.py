"""`precision`, through the command line, Python and HTTP."""

import copy
import pickle
import platform

import numpy as np
import pytest

import gatework
from support import GOLDEN, ROWS, SAMPLE, run, run_json, serving

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="Arm has only fp32")
TEXTS = [(row["title"], row["text"]) for row in ROWS]


def scores(answers):
    return np.array([[*answer["probabilities"].values()] for answer in answers])


@pytest.mark.parametrize("recipe", ["default", "bilstm", "bert-head", "tfidf-pa"])
def test_any_model_predicts_in_any_precision_and_names_it(model, recipe):
    exact = scores(run_json("predict", model(recipe), SAMPLE, "--precision=fp32"))
    for precision, allowed in [("mixed", 1e-3), ("int8", 3e-2)]:
        answers = run_json("predict", model(recipe), SAMPLE, f"--precision={precision}")
        has_products = recipe != "tfidf-pa"
        assert {each["precision"] for each in answers} == {precision if has_products else "fp32"}
        change = np.abs(scores(answers) - exact).max()
        assert 0 < change < allowed if has_products else change == 0


def test_a_model_keeps_the_precision_that_it_was_trained_in(model):
    def precision_of(path):
        return run_json("eval", path, SAMPLE)[0]["precision"]

    assert precision_of(model("bilstm")) == "mixed"
    assert "precision mixed" in run("eval", model("bilstm"), SAMPLE).stderr
    assert run_json("info", model("bilstm"))[0]["precision"] == "mixed"
    assert precision_of(model("bilstm", "--precision=fp32")) == "fp32"
    assert precision_of(model("encoder-forest", "--precision=int8")) == "int8"
    assert precision_of(GOLDEN / "format_1_default.safetensors") == "fp32"


def test_a_recipe_file_that_names_no_precision_trains_in_fp32(tmp_path):
    recipe = tmp_path / "own.toml"
    recipe.write_text(run("recipes", "bilstm").stdout.replace('precision = "mixed"', ""))
    said = run("train", SAMPLE, f"--recipe={recipe}", "--epochs=1", "-o", tmp_path / "model")
    assert "fused kernels on cpu in fp32" in said.stderr


def test_training_in_int8_is_refused_with_what_to_do(tmp_path):
    said = run("train", SAMPLE, "--precision=int8", "-o", tmp_path / "model", status=1)
    assert "ask for int8 when you predict" in said.stderr
    with pytest.raises(gatework.Error, match="ask for int8 when you predict"):
        gatework.Classifier(precision="int8").fit(["one", "two"], [0, 1])


def test_bench_and_profile_name_the_precision_that_they_ran():
    sizes = ["--batch=2", "--steps=3", "--hidden=32", "--seconds=0", "--device=cpu"]
    timed = run_json("bench", *sizes, "--precision=int8")[0]["results"]
    profiled = run_json("profile", SAMPLE, "--tokens=500", "--precision=int8")[0]["results"]
    assert {result["precision"] for result in timed + profiled} == {"mixed"}


def test_compare_names_each_recipes_precision():
    [report] = run_json("compare", SAMPLE, "--recipes=bilstm,tfidf-pa")
    assert [result["precision"] for result in report["results"][1:3]] == ["mixed", "fp32"]


def test_python_and_the_server_give_the_command_lines_scores_in_int8(model):
    expected = scores(run_json("predict", model("default"), SAMPLE, "--precision=int8"))
    loaded = gatework.Classifier.load(model("default"), precision="int8")
    for classifier in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert classifier.precision_ == "int8"
        assert np.abs(classifier.predict_proba(TEXTS) - expected).max() < 1e-6
    with serving(model("default"), "--precision=int8", "--threads=2") as server:
        for _ in range(4):  # which reaches each worker
            [answer] = server.predict({"texts": [{"title": TEXTS[0][0], "text": TEXTS[0][1]}]})
            assert answer["precision"] == "int8"
            assert np.abs(scores([answer]) - expected[0]).max() < 1e-6


@pytest.mark.parametrize(("precision", "allowed"), [("mixed", 2e-3), ("int8", 3e-2)])
def test_an_lstm_takes_a_precision_and_its_copies_keep_it(precision, allowed):
    x = np.random.default_rng(1).normal(size=(3, 9, 5))
    exact = gatework.LSTM(5, 20, device="cpu")
    rounded = copy.deepcopy(gatework.LSTM(5, 20, device="cpu", precision=precision))
    assert (exact.precision, rounded.precision) == ("fp32", precision)
    change = rounded.forward(x, training=False) - exact.forward(x, training=False)
    assert 0 < np.abs(change).max() < allowed
    change = rounded.backward(rounded.forward(x)) - exact.backward(exact.forward(x))
    assert 0 < np.abs(change).max() < 2e-3


def test_an_unknown_precision_is_refused_with_the_known_ones():
    with pytest.raises(gatework.Error, match="fp32, mixed, int8"):
        gatework.LSTM(2, 2, precision="bf16")
