"""The expected values are PyTorch's, from tests/golden/make_stack_golden.py."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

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


def train_once(lstm):
    lstm.backward(lstm(TORCH["x"], TORCH["lengths"]) - TORCH["dy"])
    lstm.step(0.01)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("place", ["x", "dy"])
def test_a_step_on_nan_or_infinity_is_refused_and_leaves_no_trace(place, bad):
    lstm, undisturbed = gatework.LSTM.load(PATH), gatework.LSTM.load(PATH)
    given = {name: TORCH[name].copy() for name in ("x", "dy")}
    given[place][1, 2, 0] = bad
    lstm(given["x"])
    lstm.backward(given["dy"])
    with pytest.raises(gatework.Error, match="NaN or infinite"):
        lstm.step()
    for one in (lstm, undisturbed):
        train_once(one)
    np.testing.assert_equal(lstm.state_dict(), undisturbed.state_dict())


@pytest.mark.parametrize("rate", [0, np.nan, np.inf, 1e300])
def test_an_impossible_learning_rate_is_refused(rate):
    with pytest.raises(gatework.Error, match="learning rate"):
        gatework.LSTM(3, 4).step(rate)


def test_threads_with_different_lengths_each_get_their_own_output():
    lstm = gatework.LSTM.load(PATH, threads=1)

    def is_always_right(lengths):
        alone = gatework.LSTM.load(PATH, threads=1)(TORCH["x"], lengths)
        return all(np.array_equal(lstm(TORCH["x"], lengths), alone) for _ in range(1000))

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(is_always_right, [TORCH["lengths"], TORCH["lengths"][::-1]]))


@pytest.mark.parametrize(
    ("words", "between"),
    [
        ("weights have changed", lambda lstm, _: lstm.load_state_dict(lstm.state_dict())),
        ("weights have changed", lambda lstm, _: lstm.step()),
        ("inspect", lambda lstm, _: lstm.inspect(TORCH["x"][0])),
        ("another thread", lambda lstm, pool: pool.submit(lstm, TORCH["x"][0]).result()),
    ],
)
def test_backward_is_refused_once_its_forward_is_out_of_date(words, between):
    lstm = gatework.LSTM.load(PATH)
    lstm(TORCH["x"][1])
    with ThreadPoolExecutor(1) as pool:
        between(lstm, pool)
    with pytest.raises(gatework.Error, match=words):
        lstm.backward(TORCH["dy"][1])


def test_backward_may_follow_a_forward_that_was_handed_to_another_thread():
    lstm = gatework.LSTM.load(PATH)
    with ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            pool.submit(lstm, TORCH["x"], TORCH["lengths"]).result()
            np.testing.assert_allclose(lstm.backward(TORCH["dy"]), TORCH["dx"], atol=1e-5)


@pytest.mark.parametrize("steps", [0, 3])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda lstm: pickle.loads(pickle.dumps(lstm))]
)
def test_a_copy_trains_on_exactly_as_its_original(duplicate, steps):
    lstm = gatework.LSTM.load(PATH)
    for _ in range(steps):
        train_once(lstm)
    lstm.backward(lstm(TORCH["x"]))  # a gradient that waits for the next step
    other = duplicate(lstm)
    for one in (lstm, other):
        train_once(one)
    np.testing.assert_equal(other.state_dict(), lstm.state_dict())
