"""From a list of layers to the JSON from which the engine builds a network."""

import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from gatework.layers import Embedding, Layer, Maximum, Mean, Recurrent, ReLU, Sigmoid, Tanh

_READ_ALONG = (Recurrent, Mean, Maximum)


def check_layers(layers: Sequence[Layer], give_logits: bool) -> None:
    if not layers:
        raise ValueError("a Network needs at least one layer")
    for layer in layers:
        if not isinstance(layer, Layer) or not hasattr(layer, "kind"):
            raise TypeError(f"{layer!r} is not a layer; make one as in gatework.layers.LSTM(64)")
        for name, value in asdict(layer).items():
            if isinstance(value, float | np.floating) and not np.isfinite(value):
                raise ValueError(f"{name} must be a finite number, not {value}")
    if give_logits and isinstance(layers[-1], Sigmoid | Tanh | ReLU):
        raise ValueError(
            "cross-entropy turns the last layer's output into probabilities itself; "
            f"leave out the final {type(layers[-1]).__name__}"
        )


def answers_each_step(layers: Sequence[Layer]) -> bool | None:
    """Whether the layers give an output at every step; None if that is left to the answers."""
    readers = [layer for layer in layers if isinstance(layer, _READ_ALONG)]
    if not readers:
        return True
    return readers[-1].all_steps if isinstance(readers[-1], Recurrent) else False


def format_steps(layers: Sequence[Layer], features: int, per_step: bool) -> str:
    first = layers[0]
    vocabulary = first.vocabulary if isinstance(first, Embedding) else 0
    steps: list[object] = [{"vocabulary": vocabulary, "features": features, "bag": False}]
    for at, layer in enumerate(layers):
        keys = asdict(layer)
        keys.pop("vocabulary", None)
        if isinstance(layer, Recurrent) and layer.all_steps is None:
            is_read_along = any(isinstance(later, _READ_ALONG) for later in layers[at + 1 :])
            keys["all_steps"] = per_step or is_read_along
        steps.append({"kind": layer.kind, "keys": keys})
    return json.dumps(steps, default=lambda number: number.item())  # NumPy's numbers
