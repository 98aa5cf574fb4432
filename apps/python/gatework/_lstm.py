"""Stacked LSTMs on NumPy arrays."""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatework import _native

Floats = NDArray[np.float32]
Path = str | os.PathLike[str]


def _floats(values: ArrayLike) -> Floats:
    if hasattr(values, "detach"):  # PyTorch's, which may be of a type or a device that NumPy lacks
        values = values.detach().cpu().float()
    return np.ascontiguousarray(values, np.float32)


_call_numbers = itertools.count(1)


class _Call(NamedTuple):
    """One call of `forward`, and where its real steps lie among the padding."""

    number: int
    layout: tuple[int, ...]
    real_steps: NDArray[np.bool_] | None

    def pack(self, padded: Floats) -> Floats:
        rows = padded.reshape(-1, padded.shape[-1])
        return rows if self.real_steps is None else rows[self.real_steps]

    def pad(self, rows: Floats) -> Floats:
        if self.real_steps is not None:
            padded = np.zeros((len(self.real_steps), rows.shape[1]), np.float32)
            padded[self.real_steps] = rows
            rows = padded
        return rows.reshape(*self.layout, rows.shape[1])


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
        bias: bool = True,
        seed: int = 1,
        device: str = "auto",
        threads: int | None = None,
        precision: str = "fp32",
    ) -> None:
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.num_layers = num_layers
        self.bidirectional = bidirectional
        self._options: dict[str, Any] = {
            "device": device,
            "threads": threads,
            "precision": precision,
        }
        self._stack = _native.Stack(
            input_size,
            hidden_size,
            num_layers,
            bidirectional,
            seed,
            device,
            threads or 0,
            precision,
        )
        self._last_call: _Call | None = None
        self._this_thread = threading.local()  # has its `call`, until `backward` has followed it
        if not bias:
            state = self.state_dict()
            self.load_state_dict({name: state[name] for name in state if "bias" not in name})

    @property
    def precision(self) -> str:
        """That of its predictions on this device. A pass for training runs "int8" as "mixed"."""
        return self._stack.precision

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
        real_steps = None if lengths is None else (np.arange(steps) < counts[:, None]).ravel()
        call = _Call(next(_call_numbers), x.shape[:-1], real_steps)
        y = self._stack.forward(call.pack(x), counts.astype(np.int64), training, call.number)
        self._last_call = self._this_thread.call = call
        return call.pad(y)

    __call__ = forward

    def backward(self, dy: ArrayLike) -> Floats:
        """From the gradient at the last output, adds to `gradients` and returns that at x."""
        dy = _floats(dy)
        call = getattr(self._this_thread, "call", None) or self._last_call
        if call is None:
            raise _native.Error("backward() must follow a forward()")
        if dy.shape[:-1] != call.layout:
            raise ValueError("dy must have the shape of the last output of forward")
        dx = self._stack.backward(call.pack(dy), call.number)
        self._this_thread.call = None
        return call.pad(dx)

    def step(self, learning_rate: float = 1e-3) -> None:
        """Applies the gradients with Adam, and clears them.

        If one is NaN or infinite, it clears them, keeps the weights and raises `gatework.Error`.
        """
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
        """Weights that come without biases are trained and saved without them."""
        self._stack.set_state({name: _floats(values) for name, values in state.items()})

    def save(self, path: Path) -> None:
        """As safetensors, for `nn.LSTM.load_state_dict`."""
        _native.write_state_dict(self.state_dict(), os.fspath(path))

    @classmethod
    def load(
        cls,
        path: Path,
        prefix: str = "",
        *,
        device: str = "auto",
        threads: int | None = None,
        precision: str = "fp32",
    ) -> LSTM:
        """From a safetensors file with an nn.LSTM in it. `prefix` picks one of several."""
        state = _native.read_state_dict(os.fspath(path), prefix)
        return cls._from_state(
            state, {"device": device, "threads": threads, "precision": precision}
        )

    @classmethod
    def _from_state(cls, state: dict[str, Floats], options: dict[str, Any]) -> LSTM:
        lstm = cls(*_native.shape_of(state), **options)
        lstm.load_state_dict(state)
        return lstm

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self.state_dict(), self._options), self._stack.training_state()

    def __setstate__(self, state: tuple[int, list[Floats]]) -> None:
        self._stack.set_training_state(*state)
