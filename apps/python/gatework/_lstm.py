"""Stacked LSTMs on NumPy arrays."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatework import _native

Floats = NDArray[np.float32]
Path = str | os.PathLike[str]


def _floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, np.float32)


class LSTM:
    """As PyTorch's `nn.LSTM(..., batch_first=True)` from a zero state, with the same names for its
    weights. Inputs are [batch, steps, features], or [steps, features] for one sequence.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bidirectional: bool = False,
        *,
        seed: int = 1,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.num_layers = num_layers
        self.bidirectional = bidirectional
        self._options: dict[str, Any] = {"device": device, "threads": threads}
        self._stack = _native.Stack(
            input_size, hidden_size, num_layers, bidirectional, seed, device, threads or 0
        )
        self._layout: tuple[int, ...] = ()
        self._real_steps: NDArray[np.bool_] | None = None

    def forward(
        self, x: ArrayLike, lengths: ArrayLike | None = None, *, training: bool = True
    ) -> Floats:
        """The output at every step. Steps past a sequence's length cost nothing, and give zeros.

        Without `training` it is quicker, and `backward` cannot follow.
        """
        x = _floats(x)
        if x.ndim not in (2, 3):
            raise ValueError("x must be [batch, steps, features] or [steps, features]")
        batch, steps = (1, *x.shape)[-3:-1]
        counts = np.array([steps] * batch, np.int64) if lengths is None else np.ravel(lengths)
        if counts.dtype.kind not in "iu" or len(counts) != batch:
            raise ValueError(f"lengths must be {batch} whole numbers")
        if lengths is not None and ((counts < 0) | (counts > steps)).any():
            raise ValueError(f"lengths must be from 0 to {steps}")
        self._layout = x.shape[:-1]
        self._real_steps = None if lengths is None else (np.arange(steps) < counts[:, None]).ravel()
        return self._pad(self._stack.forward(self._pack(x), counts.astype(np.int64), training))

    __call__ = forward

    def backward(self, dy: ArrayLike) -> Floats:
        """From the gradient at the last output, adds to `gradients` and returns that at x."""
        dy = _floats(dy)
        if dy.shape[:-1] != self._layout:
            raise ValueError("dy must have the shape of the last output of forward")
        return self._pad(self._stack.backward(self._pack(dy)))

    def step(self, learning_rate: float = 1e-3) -> None:
        """Applies the gradients with Adam, and clears them."""
        self._stack.step(learning_rate)

    def gradients(self) -> dict[str, Floats]:
        return self._stack.state(True)

    def zero_grad(self) -> None:
        self._stack.clear_gradients()

    def inspect(
        self, x: ArrayLike, names: Sequence[str] | None = None, page: Path | None = None
    ) -> list[dict[str, Any]]:
        """Each layer's gates and states on one sequence. It can also write the page."""
        x = _floats(x)
        steps = [str(name) for name in (range(1, len(x) + 1) if names is None else names)]
        return self._stack.inspect(x, steps, os.fspath(page or ""))

    def state_dict(self) -> dict[str, Floats]:
        """Copies. There is one bias for each gate, so `bias_hh` is zero."""
        return self._stack.state(False)

    def load_state_dict(self, state: Mapping[str, ArrayLike]) -> None:
        self._stack.set_state({name: _floats(values) for name, values in state.items()})

    def save(self, path: Path) -> None:
        """As safetensors, for `nn.LSTM.load_state_dict`."""
        _native.write_state_dict(self.state_dict(), os.fspath(path))

    @classmethod
    def load(
        cls, path: Path, prefix: str = "", *, device: str = "auto", threads: int | None = None
    ) -> LSTM:
        """From a safetensors file with an nn.LSTM in it. `prefix` picks one of several."""
        state = _native.read_state_dict(os.fspath(path), prefix)
        return cls._from_state(state, {"device": device, "threads": threads})

    @classmethod
    def _from_state(cls, state: dict[str, Floats], options: dict[str, Any]) -> LSTM:
        lstm = cls(*_native.shape_of(state), **options)
        lstm.load_state_dict(state)
        return lstm

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self.state_dict(), self._options)

    def _pack(self, padded: Floats) -> Floats:
        rows = padded.reshape(-1, padded.shape[-1])
        return rows if self._real_steps is None else rows[self._real_steps]

    def _pad(self, rows: Floats) -> Floats:
        if self._real_steps is not None:
            padded = np.zeros((len(self._real_steps), rows.shape[1]), np.float32)
            padded[self._real_steps] = rows
            rows = padded
        return rows.reshape(*self._layout, rows.shape[1])
