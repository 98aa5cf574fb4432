"""The forms in which PyTorch keeps an LSTM's weights, made from those of the golden file."""

import copy

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import gatework
from support import GOLDEN

TORCH = load_file(GOLDEN / "pytorch_stack.safetensors")
PLAIN = {name[4:]: values for name, values in TORCH.items() if name.startswith("rnn.")}
NO_BIASES = {name: values for name, values in PLAIN.items() if name.startswith("weight")}


@pytest.fixture(params=["file", "dict"])
def load(request, tmp_path):
    def from_file(state):
        save_file({f"rnn.{name}": state[name].copy() for name in state}, tmp_path / "theirs")
        return gatework.LSTM.load(tmp_path / "theirs")

    def from_dict(state):
        lstm = gatework.LSTM(3, PLAIN["weight_hh_l0"].shape[1], 2, True)
        lstm.load_state_dict(state)
        return lstm

    return from_file if request.param == "file" else from_dict


def replaced(name, by):
    """`by` gives the parts that stand for a weight, each under the ending of its name."""
    state = dict(PLAIN)
    return state | {name + ending: part for ending, part in by(state.pop(name)).items()}


def dropped(weight):
    return {"_raw": weight, "": 2 * weight * (weight > 0)}


def pruned(weight):
    return {"_orig": 2 * weight, "_mask": np.full_like(weight, 0.5)}


def normalised(axis):
    return lambda weight: {
        "_g": np.asarray(np.linalg.norm(weight, axis=axis, keepdims=axis is not None)),
        "_v": 3 * weight,
    }


def assert_is_pytorchs(lstm):
    np.testing.assert_allclose(lstm(TORCH["x"], TORCH["lengths"]), TORCH["y"], atol=1e-5)


@pytest.mark.parametrize("name", ["weight_ih_l0", "weight_hh_l0", "weight_hh_l1_reverse"])
@pytest.mark.parametrize("by", [dropped, pruned, normalised(0), normalised(1), normalised(None)])
def test_a_weight_that_is_kept_in_parts_is_put_together(load, name, by):
    assert_is_pytorchs(load(replaced(name, by)))


def test_float64_is_taken(load):
    assert_is_pytorchs(load({name: values.astype(np.float64) for name, values in PLAIN.items()}))


def test_real_weights_are_found_in_the_wrapper_that_drops_them(tmp_path):
    state = {
        f"rnns.0.module.{name}": one for name, one in replaced("weight_hh_l0", dropped).items()
    }
    state["rnns.0.weight_hh_l0_raw"] = state.pop("rnns.0.module.weight_hh_l0_raw")
    save_file(state, tmp_path / "theirs")
    assert_is_pytorchs(gatework.LSTM.load(tmp_path / "theirs"))


def test_a_tensor_that_numpy_cannot_read_converts_itself():
    class BFloat16:
        def __init__(self, values):
            self.detach = self.cpu = lambda: self
            self.is_floating_point = lambda: True
            self.float = lambda: values

    lstm = gatework.LSTM.load(GOLDEN / "pytorch_stack.safetensors")
    lstm.load_state_dict({name: BFloat16(values) for name, values in PLAIN.items()})
    assert_is_pytorchs(lstm)


def train(lstm):
    lstm.backward(lstm(TORCH["x"]))
    lstm.step(0.1)
    return lstm


def test_weights_without_biases_train_and_go_back_without_them(load, tmp_path):
    lstm = train(copy.deepcopy(train(load(NO_BIASES))))
    assert set(lstm.gradients()) == set(NO_BIASES)
    lstm.save(tmp_path / "ours")
    assert set(load_file(tmp_path / "ours")) == set(NO_BIASES)
    np.testing.assert_equal(gatework.LSTM.load(tmp_path / "ours")(TORCH["x"]), lstm(TORCH["x"]))
    assert set(train(gatework.LSTM(3, 4, bias=False)).state_dict()) == {
        "weight_ih_l0",
        "weight_hh_l0",
    }


def test_biases_that_come_later_train_as_in_a_fresh_lstm(load):
    lstm = train(load(NO_BIASES))
    lstm.load_state_dict(PLAIN)
    np.testing.assert_equal(train(lstm).state_dict(), train(load(PLAIN)).state_dict())


def with_gates(count):
    return {name: values[: len(values) // 4 * count] for name, values in PLAIN.items()}


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (with_gates(3), "an nn.GRU's"),
        (with_gates(1), "an nn.RNN's"),
        (PLAIN | {"weight_hr_l0": PLAIN["weight_hh_l0"]}, "proj_size"),
        (replaced("weight_ih_l0", lambda w: {"_orig": w, "_u": w[:, 0]}), "remove_spectral_norm"),
        (
            PLAIN | {"parametrizations.weight_hh_l0.original": PLAIN["weight_hh_l0"]},
            "remove_parametrizations",
        ),
        (replaced("weight_hh_l0", lambda w: {"_orig": w, "_mask": w[0]}), "_mask must have"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_equivalent_is_named(load, state, words):
    with pytest.raises(gatework.Error, match=words):
        load(state)


def test_integers_are_named_and_not_called_damage(tmp_path):
    save_file({name: values.astype(np.int8) for name, values in PLAIN.items()}, tmp_path / "theirs")
    with pytest.raises(gatework.Error, match=r"theirs: \w+ is of the type I8"):
        gatework.LSTM.load(tmp_path / "theirs")
