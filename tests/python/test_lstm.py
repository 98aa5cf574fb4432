"""The expected values are PyTorch's, from tests/golden/make_stack_golden.py."""

import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file

import gatework
from support import GOLDEN

PATH = GOLDEN / "pytorch_stack.safetensors"
TORCH = load_file(PATH)


def test_a_stacked_bidirectional_lstm_has_pytorchs_outputs_and_gradients():
    lstm = gatework.LSTM.load(PATH)
    np.testing.assert_allclose(lstm.forward(TORCH["x"], TORCH["lengths"]), TORCH["y"], atol=1e-5)
    np.testing.assert_allclose(lstm.backward(TORCH["dy"]), TORCH["dx"], atol=1e-5)
    gradients = lstm.gradients()
    assert len(gradients) == 16
    for name, gradient in gradients.items():
        np.testing.assert_allclose(gradient, TORCH[f"{name}.gradient"], atol=1e-5)
    np.testing.assert_allclose(lstm(TORCH["x"][1], training=False), TORCH["y"][1], atol=1e-5)


def test_weights_make_the_round_trip_under_pytorchs_names(tmp_path):
    pickle.loads(pickle.dumps(gatework.LSTM.load(PATH))).save(tmp_path / "lstm.safetensors")
    saved = load_file(tmp_path / "lstm.safetensors")
    assert {f"rnn.{name}" for name in saved} == {name for name in TORCH if name.startswith("rnn.")}
    np.testing.assert_array_equal(saved["weight_ih_l1_reverse"], TORCH["rnn.weight_ih_l1_reverse"])
    biases = TORCH["rnn.bias_ih_l0"] + TORCH["rnn.bias_hh_l0"]
    np.testing.assert_array_equal(saved["bias_ih_l0"] + saved["bias_hh_l0"], biases)


def test_an_imported_network_can_be_inspected(tmp_path):
    layers = gatework.LSTM.load(PATH).inspect(TORCH["x"][1], list("abcde"), tmp_path / "page.html")
    np.testing.assert_allclose(
        np.hstack([layers[2]["h"], layers[3]["h"]]), TORCH["y"][1], atol=1e-5
    )
    assert "lstm2 backward" in (tmp_path / "page.html").read_text()


def test_steps_lower_a_loss():
    lstm = gatework.LSTM(3, 1)
    losses = []
    for _ in range(150):
        error = lstm(TORCH["x"]) - np.tanh(TORCH["x"][..., :1]) / 2
        lstm.backward(error)
        lstm.step(0.05)
        losses.append(np.square(error).mean())
    assert losses[-1] < losses[0] / 20


def test_wrong_shapes_and_orders_are_refused():
    lstm = gatework.LSTM(3, 4)
    for words, action in [
        ("3 features", lambda: lstm(np.zeros((2, 5, 2)))),
        ("from 0 to 5", lambda: lstm(np.zeros((2, 5, 3)), [1, 6])),
        ("must follow", lambda: lstm.backward(lstm(np.zeros((5, 3)), training=False))),
        ("weight_ih_l0 of 16 x 3", lambda: lstm.load_state_dict(gatework.LSTM(2, 4).state_dict())),
        ("no place", lambda: lstm.load_state_dict(gatework.LSTM(3, 4, 2).state_dict())),
    ]:
        with pytest.raises(ValueError, match=words):
            action()
