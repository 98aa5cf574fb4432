"""Each cell, with its state. The expected values are from tests/golden/make_cells_golden.py."""

import copy
import pickle

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file

import gatework
from support import GOLDEN, SAMPLE, run, run_json

PATH = GOLDEN / "pytorch_cells.safetensors"
each_cell = pytest.mark.parametrize("title", ["LSTM", "GRU", "RNN"])


def golden(title):
    torch = {
        name.removeprefix(f"{title}."): values
        for name, values in load_file(PATH).items()
        if name.startswith(title)
    }
    for name in ("first", "last", "d_first", "d_last"):
        torch[name] = tuple(torch[name]) if title == "LSTM" else torch[name][0]
    torch["lengths"] = torch["lengths"].astype(int)
    return getattr(gatework, title).load(PATH, f"{title}."), torch


@each_cell
def test_outputs_states_and_gradients_are_pytorchs(title):
    layer, torch = golden(title)
    y, last = layer(torch["x"], torch["lengths"], state=torch["first"], return_state=True)
    dx, d_first = layer.backward(torch["dy"], torch["d_last"], return_state=True)
    for name, found in {"y": y, "last": last, "dx": dx, "d_first": d_first}.items():
        assert type(found) is type(torch[name])
        assert_allclose(found, torch[name], atol=1e-5)
    assert len(layer.gradients()) == 16
    for name, gradient in layer.gradients().items():
        assert_allclose(gradient, torch[f"gradient({name})"], atol=2e-5)


@each_cell
def test_ten_steps_follow_pytorch(title):
    layer, torch = golden(title)
    losses = []
    for _ in range(10):
        y, last = layer(torch["x"], torch["lengths"], state=torch["first"], return_state=True)
        losses.append((np.square(y - torch["dy"]).sum() + np.square(last).sum()) / 2)
        layer.backward(y - torch["dy"], last)
        layer.step(0.01)
    assert_allclose(losses, torch["losses"], rtol=1e-5)
    y = layer(torch["x"], torch["lengths"], state=torch["first"])
    assert_allclose(y, torch["trained_y"], atol=2e-5)


@each_cell
def test_weights_make_the_round_trip(title, tmp_path):
    layer, torch = golden(title)
    pickle.loads(pickle.dumps(layer)).save(tmp_path / "saved")
    saved = load_file(tmp_path / "saved")
    assert_array_equal(saved["weight_hh_l1_reverse"], torch["weight_hh_l1_reverse"])
    for end in ("l0", "l1_reverse"):
        names = (f"bias_ih_{end}", f"bias_hh_{end}")
        assert_array_equal(sum(saved[name] for name in names), sum(torch[name] for name in names))
    if title == "GRU":
        assert_array_equal(saved["bias_hh_l0"][8:], torch["bias_hh_l0"][8:])


def test_another_cells_weights_are_refused_with_the_class_that_takes_them():
    with pytest.raises(gatework.Error, match=r"use gatework\.GRU\.load"):
        gatework.LSTM.load(PATH, "GRU.")
    with pytest.raises(gatework.Error, match=r"an nn\.RNN's, and not an nn\.GRU's"):
        gatework.GRU(3, 4).load_state_dict(gatework.RNN(3, 4).state_dict())


def test_a_gru_without_biases_stays_without():
    gru = gatework.GRU(2, 3, bias=False)
    gru.backward(gru(np.ones((4, 2))))
    gru.step(0.1)
    assert sorted(gru.state_dict()) == ["weight_hh_l0", "weight_ih_l0"]
    assert not gru(np.zeros((4, 2))).any()


def test_an_rnn_starts_with_orthogonal_weights():
    weights = gatework.RNN(1, 300).state_dict()["weight_hh_l0"]
    assert_allclose(weights @ weights.T, np.eye(300), atol=1e-5)


@each_cell
def test_a_stream_goes_on_from_a_forward_pass_and_back(title):
    layer = getattr(gatework, title)(3, 20, 2)
    x = np.random.default_rng(1).normal(size=(9, 3))
    whole = layer(x)
    stream = layer.stream()
    _, stream.state = layer(x[:3], return_state=True)
    other = copy.deepcopy(stream)
    assert_allclose([stream(step) for step in x[3:6]], whole[3:6], atol=2e-6)
    assert_allclose(layer(x[6:], state=stream.state), whole[6:], atol=2e-6)
    assert_allclose(other(list(x[3])), whole[3], atol=2e-6)
    stream.reset()
    assert_allclose(stream(x[:1]), whole[:1], atol=2e-6)


def test_a_stream_keeps_the_weights_that_it_was_made_with():
    gru, x = gatework.GRU(3, 4), np.ones((1, 3))
    old, before = gru.stream(), gru(x)
    gru.backward(before)
    gru.step(0.1)
    assert_allclose(old(x), before, atol=1e-6)
    assert_allclose(gru.stream()(x), gru(x), atol=1e-6)
    assert not gru.stream().state.any()


def test_wrong_states_and_steps_are_refused_and_change_nothing():
    lstm, gru, x = gatework.LSTM(3, 4), gatework.GRU(3, 4), np.ones((2, 5, 3))
    h = np.zeros((1, 2, 4))
    stream = gru.stream()
    for words, action in [
        ("a pair", lambda: lstm(x, state=h)),
        (r"c has the shape \(2, 1, 4\)", lambda: lstm(x, state=(h, h.swapaxes(0, 1)))),
        (r"must have \(1, 2, 4\)", lambda: gru(x, state=(h, h))),
        (r"must have \(1, 4\)", lambda: setattr(stream, "state", h)),
        ("d_state's h", lambda: gru.backward(gru(x), h[0])),
        ("3 features, not 2", lambda: stream([1, 2])),
        ("one step's features", lambda: stream(x[0])),
        ("NaN", lambda: stream([1, np.nan, 2])),
        ("reads later steps", gatework.RNN(3, 4, bidirectional=True).stream),
    ]:
        with pytest.raises(ValueError, match=words):
            action()
    assert not stream.state.any()


@pytest.mark.parametrize(("title", "names"), [("GRU", "rznh"), ("RNN", "h")])
def test_inspecting_gives_the_cells_own_quantities(title, names):
    layer = getattr(gatework, title)(3, 4)
    x = np.random.default_rng(1).normal(size=(6, 3))
    (record,) = layer.inspect(x)
    assert "".join(name for name in record if len(name) == 1) == names
    assert_allclose(record["h"], layer(x), atol=1e-6)
    if title == "GRU":
        z, n, h = (record[name] for name in "znh")
        assert_allclose(h[1:], z[1:] * h[:-1] + (1 - z[1:]) * n[1:], atol=1e-6)


RECIPE = """
[[layers]]
kind = "embedding"
width = 16
[[layers]]
kind = "layer_norm"
[[layers]]
kind = "{}"
hidden = 32
bidirectional = true
"""


@pytest.mark.parametrize(("cell", "gates"), [("gru", "rzn"), ("rnn", "h")])
def test_a_recipe_with_another_cell_works_in_every_command(cell, gates, tmp_path, tab):
    recipe, model = tmp_path / "mine.toml", tmp_path / "model.safetensors"
    recipe.write_text(RECIPE.format(cell))
    run("train", SAMPLE, "--recipe", recipe, "--epochs=15", "-o", model)
    assert run_json("eval", model, SAMPLE)[0]["accuracy"] > 0.9

    page = tmp_path / "gates.html"
    layer = run_json("inspect", model, "--input=Secret cure", "-o", page)[0]["layers"][0]
    assert (layer["cell"], "".join(layer["saturation"])) == (cell, gates)
    tab.goto(f"file://{page}")
    options = tab.locator("#quantity option").all_inner_texts()
    assert [option[0] for option in options] == [*dict.fromkeys(gates + "h")]
    assert tab.locator("h1").inner_text() == f"Inside the {cell.upper()}"

    classifier = gatework.Classifier.load(model)
    texts = [("Secret cure", "doctors hide it"), ("", "the council met")]
    run("export", model, "-o", tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    found = session.run(None, classifier.onnx_inputs(texts))[0]
    assert_allclose(found, classifier.predict_proba(texts), atol=1e-5)
    run("export", model, "-o", tmp_path / "torch.safetensors")
    assert getattr(gatework, cell.upper()).load(tmp_path / "torch.safetensors").bidirectional

    phases = run_json("profile", SAMPLE, "--recipe", recipe)[0]
    assert f"{cell}1" in str(phases)


def test_bench_counts_each_cells_own_arithmetic():
    flags = ["--cell=lstm,gru,rnn", "--batch=1", "--hidden=8", "--kernels=fused", "--seconds=0"]
    results = run_json("bench", "--device=cpu", *flags)[0]["results"]
    work = {one["cell"]: one["gflops"] * one["train_ms"] * 1e6 / (12 * 64 * 50) for one in results}
    assert work == pytest.approx({"lstm": 4, "gru": 3, "rnn": 1})
