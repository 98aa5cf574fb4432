"""The `average` recipe in Keras on JAX, its faster back end. Only `fit` is timed."""

import os
import time

os.environ["KERAS_BACKEND"] = "jax"
import keras
import numpy as np
from keras import layers

from workload import Batch, Floats, Integers, Workload

BATCH_SIZE = 100
EPOCHS = 20


def build(weights: dict[str, Floats], masks: bool) -> keras.Model:
    """For two columns. Token numbers are one more than gatework's, as 0 is padding."""

    def dense(number: int, activation: str | None) -> keras.Layer:
        kernel, bias = weights[f"dense{number}.weights"], weights[f"dense{number}.bias"][0]
        layer = layers.Dense(len(bias), activation)
        layer.build((None, len(kernel)))
        layer.set_weights([kernel, bias])
        return layer

    inputs = [keras.Input((None,), dtype="int32") for _ in range(2)]
    branches = []
    for number, tokens in enumerate(inputs, 1):
        table = np.pad(weights[f"embedding{number}.table"], ((1, 0), (0, 0)))
        x = layers.Embedding(*table.shape, mask_zero=masks, weights=table)(tokens)
        x = layers.GlobalAveragePooling1D()(layers.Dropout(0.2)(x))
        branches.append(dense(number, "relu")(layers.Dropout(0.2)(x)))
    return keras.Model(inputs, dense(4, None)(dense(3, "relu")(layers.Concatenate()(branches))))


def padded(column: Workload, rows: Integers, length: int) -> Integers:
    texts = [column.texts[row] + 1 for row in rows]
    return np.asarray(keras.utils.pad_sequences(texts, length, padding="post"))


def probabilities(columns: list[Workload], batch: Batch) -> Floats:
    inputs = [padded(column, batch.rows, 500) for column in columns]
    logits = build(columns[0].weights, masks=True).predict_on_batch(inputs)
    return np.asarray(keras.ops.softmax(logits))[:, 1]


class Batches(keras.utils.PyDataset):
    """Sorted by length, and padded to a multiple of 100, so that few shapes are compiled."""

    def __init__(self, titles: Workload, bodies: Workload) -> None:
        super().__init__()
        title_length = max(len(text) for text in titles.texts)
        self.batches = []
        for batch in bodies.sorted_batches(BATCH_SIZE):
            length = -(-len(batch.tokens) // 100) * 100
            inputs = padded(titles, batch.rows, title_length), padded(bodies, batch.rows, length)
            self.batches.append((inputs, batch.labels))

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, index: int) -> tuple[tuple[Integers, Integers], Floats]:
        return self.batches[index]


def time_training(columns: list[Workload], sort: bool) -> float:
    """Without masking, which is faster, and after an epoch that compiles it."""
    model = build(columns[0].weights, masks=False)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile("adam", loss, steps_per_execution=32)
    rows = np.arange(len(columns[0].texts))
    whole = [padded(column, rows, max(len(text) for text in column.texts)) for column in columns]
    data = (Batches(*columns),) if sort else (whole, columns[0].labels, BATCH_SIZE)
    model.fit(*data, verbose=0)
    start = time.perf_counter()
    model.fit(*data, epochs=EPOCHS, verbose=0)
    return time.perf_counter() - start
