"""Writes the golden files that tests/nlp/keras_test.cpp compares the recipes with.

Run it with Keras 3, one of its back ends and safetensors installed. Each recipe is built here from
its description, at small sizes, with masking and without dropout. A file holds the starting weights
under gatework's names, a ragged batch, its logits, and the losses of ten steps of Adam.
"""

from pathlib import Path

import keras
import numpy as np
from keras import layers, ops
from safetensors.numpy import save_file

VOCABULARY = 20
PIECES = 4
random = np.random.default_rng(1)


class Golden:
    def __init__(self):
        self.inputs, self.arrays, self.tensors = [], [], {}

    def tokens(self, lengths):
        """Padded with 0, so Keras's token numbers are one more than gatework's."""
        rows = [random.integers(VOCABULARY, size=length) for length in lengths]
        number = len(self.inputs) + 1
        self.tensors |= {f"lengths{number}": lengths, f"tokens{number}": np.concatenate(rows)}
        return keras.utils.pad_sequences([row + 1 for row in rows], padding="post")

    def feed(self, array):
        self.arrays.append(array)
        self.inputs.append(keras.Input(array.shape[1:], dtype=array.dtype))
        return self.inputs[-1]

    def embed(self, array, width, **options):
        name = f"embedding{len(self.inputs) + 1}"
        start = keras.initializers.RandomUniform(-1, 1)
        layer = layers.Embedding(VOCABULARY + 1, width, start, mask_zero=True, name=name, **options)
        return layer(self.feed(array))

    def write(self, name, outputs, loss, **adam):
        model = keras.Model(self.inputs, outputs)
        for layer in model.layers:
            self.export(layer.name, layer.get_weights())
        labels = np.array([0, 1, 1, 0, 1, 1])
        logits = keras.tree.flatten(model.predict_on_batch(self.arrays))
        model.compile(keras.optimizers.Adam(**adam), [loss] * len(outputs))
        losses = []
        for step in range(10):
            half = slice(step % 2 * 3, step % 2 * 3 + 3)
            model.reset_metrics()
            arrays = [array[half] for array in self.arrays]
            scores = model.train_on_batch(arrays, [labels[half]] * len(outputs), return_dict=True)
            losses.append(scores["loss"] / len(outputs))
        self.tensors |= {"labels": labels, "logits": np.hstack(logits), "losses": losses}
        save_file(
            {key: np.ascontiguousarray(value, np.float32) for key, value in self.tensors.items()},
            Path(__file__).with_name(f"keras_{name}.safetensors"),
            metadata={"keras": keras.__version__},
        )

    def export(self, name, weights):
        if name.startswith("embedding"):
            self.tensors[f"{name}.table"] = weights[0][-VOCABULARY:]
        elif name.startswith("lstm"):
            self.tensors[f"{name}.input_weights"] = np.hstack(weights[0::3])
            self.tensors[f"{name}.recurrent_weights"] = np.vstack(weights[1::3])
            self.tensors[f"{name}.bias"] = np.hstack(weights[2::3])[None]
        elif name.startswith("dense"):
            self.tensors |= {f"{name}.weights": weights[0], f"{name}.bias": weights[1][None]}


LENGTHS = [5, 1, 9, 3, 9, 2]
BINARY = keras.losses.BinaryCrossentropy(from_logits=True)


def bilstm(golden):
    x = golden.embed(golden.tokens(LENGTHS), 6)
    x = layers.Bidirectional(layers.LSTM(5), name="lstm1")(x)
    x = layers.Dense(7, "relu", name="dense1")(x)
    golden.write("bilstm", [layers.Dense(1, name="dense2")(x)], BINARY)


def stacked_lstm(golden):
    x = golden.embed(golden.tokens(LENGTHS), 6, trainable=False)
    mask = ops.not_equal(golden.inputs[0], 0)
    x = layers.LSTM(5, return_sequences=True, name="lstm1")(x, mask=mask)
    x = layers.LSTM(4, name="lstm2")(x, mask=mask)
    for number, units in enumerate([8, 7, 1], 1):
        x = layers.Dense(units, name=f"dense{number}")(x)
    golden.write("stacked-lstm", [x], BINARY)


def average(golden):
    branches = []
    for number, lengths in enumerate([[2, 1, 3, 3, 1, 2], LENGTHS], 1):
        x = layers.GlobalAveragePooling1D()(golden.embed(golden.tokens(lengths), 3))
        branches.append(layers.Dense(32, "relu", name=f"dense{number}")(x))
    x = layers.Dense(32, "relu", name="dense3")(layers.Concatenate()(branches))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    golden.write("average", [layers.Dense(2, name="dense4")(x)], loss)


def default(golden):
    lexicon = golden.tensors["lexicon"] = random.integers(VOCABULARY, size=(VOCABULARY, PIECES))
    pieces = np.vstack([np.zeros((1, PIECES), int), lexicon + 1])[golden.tokens(LENGTHS)]
    x = ops.sum(golden.embed(pieces.astype(np.int32), 6), axis=2)
    mask = ops.not_equal(golden.inputs[0][:, :, 0], 0)
    x = layers.Bidirectional(layers.LSTM(5, return_sequences=True), name="lstm1")(x, mask=mask)
    x = ops.max(ops.where(ops.expand_dims(mask, 2), x, -2.0), axis=1)

    bags = golden.tokens([4, 2, 6, 1, 3, 5])
    weights = random.uniform(size=bags.shape) * (bags > 0)
    golden.tensors["weights2"] = weights[bags > 0]
    rows = np.einsum("bt,btv->bv", weights, np.eye(VOCABULARY + 1)[bags])[:, 1:]
    linear = layers.Dense(1, use_bias=False, name="embedding2")
    votes = [layers.Dense(1, name="dense1")(x), linear(golden.feed(rows.astype(np.float32)))]
    golden.write("default", votes, BINARY, learning_rate=5e-3, global_clipnorm=1)


if __name__ == "__main__":
    keras.utils.set_random_seed(1)
    for build in (bilstm, stacked_lstm, average, default):
        build(Golden())
