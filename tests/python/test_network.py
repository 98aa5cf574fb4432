"""gatework.Network: what it learns, the forms of data that it takes, and its files."""

import csv
import enum
import itertools
import os
import pickle
import signal
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gatework
from gatework import Network, layers
from support import GOLDEN


def ragged(count=60, features=3, seed=1):
    random = np.random.default_rng(seed)
    return [random.normal(size=(length, features)) for length in random.integers(1, 9, count)]


def padded(sequences, filler=0):
    lengths = [len(one) for one in sequences]
    array = np.full((len(sequences), max(lengths), *np.shape(sequences[0])[1:]), filler, float)
    for row, one in zip(array, sequences, strict=True):
        row[: len(one)] = one
    return array, lengths


X = ragged()
SIGNS = np.array([one[:, 0].sum() > 0 for one in X], int)


def fitted(loss="cross_entropy", y=SIGNS, units=2, x=X, **settings):
    network = Network([layers.GRU(8), layers.Dense(units)], loss)
    network.fit(x, y, **{"epochs": 2, "verbose": False} | settings)
    return network


@pytest.mark.parametrize("cell", [layers.LSTM, layers.GRU, layers.RNN])
def test_it_classifies_sequences_that_it_has_not_seen(cell):
    x, new = ragged(600), ragged(200, seed=2)
    y, truth = (["up" if one[:, 0].sum() > 0 else "down" for one in part] for part in (x, new))
    network = Network([cell(16), cell(8), layers.Dense(2)])
    history = network.fit(x, y, 15, validation_data=(new, truth), verbose=False)
    accuracy = np.mean(network.classify(new) == truth)
    assert network.classes == ["down", "up"]
    assert accuracy > 0.9
    assert network.evaluate(new, truth)["accuracy"] == pytest.approx(accuracy)
    assert history["validation_accuracy"][-1] == pytest.approx(accuracy)


def test_it_tags_each_token():
    random = np.random.default_rng(1)
    texts = [random.integers(0, 4, length).tolist() for length in random.integers(0, 9, 300)]
    tags = [
        ["start", *("same" if a == b else "new" for a, b in itertools.pairwise(text))][: len(text)]
        for text in texts
    ]
    network = Network([layers.Embedding(4, 8), layers.LSTM(24), layers.Dense(3)])
    network.fit(texts, tags, 40, learning_rate=0.02, verbose=False)
    assert [one.tolist() for one in network.classify(texts)] == tags
    stream = network.stream()
    assert_allclose(
        [stream(token) for token in (1, 1, 3)], network.predict([[1, 1, 3]])[0], atol=1e-5
    )


@pytest.mark.skipif("GATEWORK_DATA" not in os.environ, reason="GATEWORK_DATA is not set")
def test_five_lines_tell_the_speakers_of_japanese_vowels_apart():
    def read(part):
        with (Path(os.environ["GATEWORK_DATA"]) / "vowels" / f"{part}.csv").open() as file:
            rows = list(csv.reader(file))[1:]
        groups = [list(group) for _, group in itertools.groupby(rows, lambda row: row[0])]
        return [np.array(group, float)[:, 2:] for group in groups], [
            group[0][1] for group in groups
        ]

    network = Network([layers.LSTM(64), layers.Dense(9)])
    network.fit(*read("train"), epochs=40, verbose=False)
    assert network.evaluate(*read("test"))["accuracy"] > 0.9


def test_each_loss_is_what_its_name_says():
    targets = np.random.default_rng(1).normal(size=(60, 2))
    for loss, measure in {"squared_error": np.square, "absolute_error": np.abs}.items():
        network = fitted(loss, targets)
        expected = measure(network.predict(X) - targets).mean()
        assert network.evaluate(X, targets) == {"loss": pytest.approx(expected, rel=1e-5)}
    for units in (1, 2):
        network = fitted(units=units)
        expected = -np.log(network.predict(X)[np.arange(60), SIGNS]).mean()
        assert network.evaluate(X, SIGNS)["loss"] == pytest.approx(expected, rel=1e-5)


def test_absolute_error_finds_the_median_and_squared_error_the_mean():
    x, y = np.zeros((5, 1, 1)), [0, 1, 1, 1, 7]
    for loss, expected in {"absolute_error": 1, "squared_error": 2}.items():
        network = Network([layers.Mean(), layers.Dense(1)], loss)
        network.fit(x, y, 300, learning_rate=0.1, learning_rate_decay=0.98, verbose=False)
        assert_allclose(network.predict(x), expected, atol=0.02)


def test_lists_and_padded_arrays_give_the_same_network():
    steps = [one.cumsum(axis=0)[:, :2] for one in X]
    from_lists = fitted("mse", steps, validation_fraction=0.2)
    array, lengths = padded(X, np.nan)
    from_arrays = fitted(
        "mse", padded(steps, np.nan)[0], x=array, lengths=lengths, validation_fraction=0.2
    )
    assert_array_equal(from_arrays.predict(array, lengths), padded(from_lists.predict(X))[0])
    held_out = from_lists.evaluate(X[48:], steps[48:])["loss"]
    assert from_arrays.history["validation_loss"][-1] == pytest.approx(held_out)


@pytest.mark.parametrize(
    ("loss", "units", "y_shape", "output_shape"),
    [
        ("mse", 1, (6,), (6, 1)),
        ("mse", 1, (6, 1), (6, 1)),
        ("mse", 4, (6, 4), (6, 4)),
        ("mse", 1, (6, 4), (6, 4, 1)),
        ("mse", 2, (6, 4, 2), (6, 4, 2)),
        ("cross_entropy", 3, (6, 1), (6, 3)),
        ("cross_entropy", 4, (6, 4), (6, 4, 4)),
    ],
)
def test_the_shape_of_y_says_whether_each_step_has_an_answer(loss, units, y_shape, output_shape):
    x = np.ones((6, 4))
    assert fitted(loss, np.ones(y_shape, int), units, x).predict(x).shape == output_shape


def test_truncation_carries_a_memory_past_its_windows():
    x = np.random.default_rng(1).choice([-1.0, 1.0], (16, 400))
    y = np.roll(x, 1, axis=1)  # Half of the steps need the window before theirs.
    network = fitted("mse", y, 1, x, truncation=2, epochs=3, learning_rate=0.01)
    assert network.history["loss"][-1] < 0.02


def test_patience_goes_back_to_the_best_epoch(capsys):
    noise = np.arange(60) % 2
    settings = {"epochs": 200, "learning_rate": 0.05, "validation_fraction": 0.5, "patience": 3}
    network = fitted(y=noise, verbose=True, **settings)
    losses = network.history["validation_loss"]
    assert np.argmin(losses) == len(losses) - 4
    assert network.evaluate(X[30:], noise[30:])["loss"] == pytest.approx(min(losses))
    lines = capsys.readouterr().err.splitlines()
    assert lines[0].startswith("epoch 1/200  loss ")
    assert lines[-1].startswith(f"keeping epoch {len(losses) - 3},")


def test_a_fraction_is_held_out_from_each_class_of_sorted_data():
    network = fitted(y=np.arange(60) // 20, units=3, validation_fraction=0.1)
    held = [18, 19, 38, 39, 58, 59]
    loss = network.evaluate([X[at] for at in held], [0, 0, 1, 1, 2, 2])["loss"]
    assert network.history["validation_loss"][-1] == pytest.approx(loss)


def test_labels_and_steps_in_other_types_give_the_same_network():
    Way = enum.Enum("Way", {"falling": "down", "rising": "up"}, type=str)
    frames = [pd.DataFrame(one).astype({0: "Float64"}) for one in X]
    expected = fitted().predict(X)
    for x, y, classes in [
        (X, [list(Way)[sign] for sign in SIGNS], ["down", "up"]),
        (frames, pd.Series(SIGNS == 1), [False, True]),
        (pd.Series(X), np.array(["a", "b"], np.dtypes.StringDType())[SIGNS], ["a", "b"]),
    ]:
        network = fitted(x=x, y=y)
        assert_array_equal(network.predict(x), expected)
        assert network.classify(x).tolist() == [classes[at] for at in expected.argmax(axis=1)]


def test_padded_lists_may_have_anything_in_their_padding():
    network = Network([layers.Embedding(5, 2), layers.Dense(2)], seed=np.int32(3))
    network.fit([[1, 2], [3, -1]], [["a", "b"], ["a", None]], lengths=[2, 1], verbose=False)
    assert network.classes == ["a", "b"]


def test_classes_are_not_renamed_and_logits_not_squashed_twice():
    with pytest.raises(ValueError, match="label 'a', and the network's classes are 0 to 1"):
        fitted().fit(X, ["a", "b"] * 30)
    with pytest.raises(ValueError, match="leave out the final Sigmoid"):
        Network([layers.GRU(2), layers.Dense(1), layers.Sigmoid()])


def test_a_file_and_a_pickle_keep_all_of_it(tmp_path):
    names = np.array(["nein", "да"])[SIGNS]
    network = fitted(y=names)
    network.save(tmp_path / "network.safetensors")
    copies = [Network.load(tmp_path / "network.safetensors"), pickle.loads(pickle.dumps(network))]
    for one in [network, *copies]:
        one.fit(X, names, 1, verbose=False)
    for one in copies:
        assert (one.loss, one.classes, one.summary()) == (
            "cross_entropy",
            ["nein", "да"],
            network.summary(),
        )
        assert_array_equal(one.predict(X), network.predict(X))
    with pytest.raises(gatework.Error, match="not one from save_network"):
        Network.load(GOLDEN / "format_1_default.safetensors")


def test_the_summary_and_the_forget_bias():
    network = Network([layers.LSTM(np.int64(5), forget_bias=2.5), layers.Dense(3)]).build(
        features=2
    )
    assert [line.split() for line in repr(network.summary()).splitlines()[1:]] == [
        ["lstm1", "5", "hidden", "5", "160"],
        ["dense1", "3", "18"],
        ["total", "178"],
    ]
    assert network.weights()["lstm1.bias"].tolist() == [[0] * 5 + [2.5] * 5 + [0] * 10]


def test_layer_normalisation_is_as_its_formula():
    network = Network([layers.LayerNorm(epsilon=0.1)], "mse").build(features=3)
    network.set_weights({"layer_norm1.scale": [1, 2, 3], "layer_norm1.shift": [0, 0, 5]})
    x = X[0]
    standard = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 0.1)
    assert_allclose(network.predict([x])[0], standard * [1, 2, 3] + [0, 0, 5], atol=1e-5)


def exported(network, tmp_path):
    random = np.random.default_rng(1)
    weights = network.weights()
    network.set_weights({name: random.uniform(-0.5, 0.5, weights[name].shape) for name in weights})
    network.export(tmp_path / "network.onnx")
    onnx.checker.check_model(tmp_path / "network.onnx", full_check=True)
    return onnxruntime.InferenceSession(tmp_path / "network.onnx")


@pytest.mark.parametrize("per_step", [False, True])
@pytest.mark.parametrize("loss", ["mse", "cross_entropy"])
def test_onnx_runtime_gives_the_same_in_pieces_with_the_state(tmp_path, per_step, loss):
    stack = [layers.LSTM(5), layers.LayerNorm(), layers.RNN(4), layers.GRU(6), layers.Dense(2)]
    network = Network(stack, loss).build(3, per_step)
    session = exported(network, tmp_path)
    x, lengths = padded(X[:9])
    whole = network.predict(x, lengths)
    state = np.zeros((9, 20), np.float32)
    for first, last in ((0, 3), (3, 8)):  # in which some sequences are empty
        counts = np.clip(np.array(lengths, np.int32) - first, 0, last - first)
        inputs = {"x": np.float32(x[:, first:last]), "lengths": counts, "state": state}
        y, state = session.run(["y", "next_state"], inputs)
        real = np.arange(last - first) < counts[:, None]
        if per_step:
            assert_allclose(y[real], whole[:, first:last][real], atol=1e-5)
    if not per_step:
        assert_allclose(y, whole, atol=1e-5)
    stream = network.stream()
    for step in X[0]:
        stream(step)
    assert_allclose(stream.state, state[0], atol=1e-5)


def test_onnx_runtime_gives_the_same_for_a_tagger_that_reads_both_ways(tmp_path):
    cells = [cell(3, bidirectional=True) for cell in (layers.GRU, layers.LSTM, layers.RNN)]
    network = Network([layers.Embedding(7, 4), *cells, layers.Dense(1)]).build(per_step=True)
    tokens = np.array([[1, 6, 0, 2], [3, 5, -1, -1]])
    inputs = {"tokens": tokens, "lengths": np.int32([4, 2])}
    y = exported(network, tmp_path).run(["y"], inputs)[0]
    assert_allclose(y[tokens >= 0], network.predict(tokens, [4, 2])[tokens >= 0], atol=1e-5)


@pytest.mark.parametrize("pooling", [layers.Mean, layers.Maximum])
def test_an_export_offers_no_state_that_would_leave_out_its_pooling(tmp_path, pooling):
    network = Network([layers.RNN(4), pooling(), layers.Dense(3)]).build(3)
    x, lengths = padded(X[:5])
    inputs = {"x": np.float32(x), "lengths": np.int32(lengths)}
    (y,) = exported(network, tmp_path).run(None, inputs)
    assert_allclose(y, network.predict(X[:5]), atol=1e-5)


def test_its_recurrent_layers_go_to_pytorchs_form(tmp_path):
    network = Network([layers.GRU(4), layers.GRU(4)], "mse").build(3, per_step=True)
    network.export(tmp_path / "gru.safetensors")
    assert_array_equal(
        gatework.GRU.load(tmp_path / "gru.safetensors")(X[0]), network.predict(X[:1])[0]
    )


WITH_NAN = [*X[:7], X[7] * [1, np.nan, 1], *X[8:]]


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("60 sequences, and y has answers for 59", {"y": SIGNS[1:]}),
        ("label 2, and the network's classes are 0 to 1", {"y": SIGNS + 1}),
        ("label 0.5", {"y": SIGNS / 2}),
        ("3 classes, and the network tells 2 apart", {"y": list("abc") * 20}),
        ("y has a missing value", {"y": ["a", "b", np.nan] * 20}),
        ("y has a missing value", {"y": pd.Series(["a", "b", None] * 20)}),
        ("only numbers, or only text", {"y": ["a", 1] * 30}),
        ("at least two classes", {"y": ["a"] * 60}),
        ("may be one sequence or many", {"x": np.ones((60, 1))}),
        ("which has lengths, must be an array", {"lengths": [1] * 60}),
        (r"validation_data must be \(X, y\)", {"validation_data": X}),
        ("for one-hot rows", {"y": np.eye(2)[SIGNS]}),
        ("may be one-hot", {"x": np.ones((60, 2, 3)), "y": np.eye(2)[SIGNS]}),
        ("needs numbers in y", {"loss": "mae", "y": ["a"] * 60}),
        (r"shape \(2,\), and an answer in y has \(3,\)", {"loss": "mse", "y": np.ones((60, 3))}),
        (r"X\[0\] has \d steps, and y\[0\] has", {"y": [[0] * (len(one) + 1) for one in X]}),
        (r"steps of X\[59\] have the shape \(2,\)", {"x": [*X[1:], np.ones((4, 2))]}),
        ("example 7 has NaN as feature 1", {"x": WITH_NAN}),
        ("must be \\[sequences, steps, features\\]", {"x": np.ones(60)}),
        (
            "in validation_data, the network reads 3 features at each step, and X has 4",
            {"validation_data": (ragged(60, 4), SIGNS)},
        ),
        ("patience needs validation", {"patience": 2}),
        ("cannot divide 60", {"validation_fraction": 1.5}),
        ("epochs must be a whole number above 0", {"epochs": 0}),
        ("learning_rate must be a number above 0", {"learning_rate": np.nan}),
        ("an answer at every step", {"truncation": 4}),
        ("loss must be one of", {"loss": "hinge"}),
        ("units must be a whole number", {"units": 0}),
        ("no sequences", {"x": np.ones((0, 4, 3)), "y": []}),
    ],
)
def test_bad_input_is_named(words, changes):
    with pytest.raises(ValueError, match=words):
        fitted(**changes)


def test_a_fit_that_fails_leaves_the_network_as_it_was():
    network = Network([layers.RNN(4), layers.Dense(1)], "mse")
    with pytest.raises(ValueError, match="NaN"):
        network.fit([one[:, 1:] for one in WITH_NAN], SIGNS)
    with pytest.raises(gatework.NotFittedError):
        network.predict(X)
    history = network.fit(X, SIGNS, 1, verbose=False)
    before = network.predict(X)
    with pytest.raises(gatework.Error, match="diverged"):
        network.fit(X, SIGNS, learning_rate=1e30, verbose=False)
    assert_array_equal(network.predict(X), before)
    assert network.history == history
    with pytest.raises(gatework.Error, match="sequence 7 has NaN"):
        network.predict(WITH_NAN)


def test_a_signals_handler_cannot_use_a_network_that_it_interrupted(tmp_path):
    network = fitted()
    before = signal.signal(signal.SIGALRM, lambda *_: network.save(tmp_path / "network"))
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    with pytest.raises(gatework.Error, match="a signal interrupted"):
        network.fit(X, SIGNS, 1_000_000, verbose=False)
    signal.signal(signal.SIGALRM, before)
