"""Stacked LSTMs, GRUs and plain RNNs on NumPy arrays."""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatework import _native
from gatework._arrays import Floats, Path, as_floats, as_lengths
from gatework._state import State, StateLayout
from gatework._stream import Stream

_call_numbers = itertools.count(1)


class _Call(NamedTuple):
    """One call of `forward`, and where its real steps lie among the padding."""

    number: int
    layout: tuple[int, ...]
    real_steps: NDArray[np.bool_] | None

    @property
    def batch(self) -> tuple[int, ...]:
        return self.layout[:-1]

    def pack(self, padded: Floats) -> Floats:
        rows = padded.reshape(-1, padded.shape[-1])
        return rows if self.real_steps is None else rows[self.real_steps]

    def pad(self, rows: Floats) -> Floats:
        if self.real_steps is not None:
            padded = np.zeros((len(self.real_steps), rows.shape[1]), np.float32)
            padded[self.real_steps] = rows
            rows = padded
        return rows.reshape(*self.layout, rows.shape[1])


class _Recurrent:
    """Inputs are [batch, steps, features], or [steps, features] for one sequence."""

    _title: ClassVar[str]
    _state_parts: ClassVar[int] = 1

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
        self.bidirectional = bidirectional = bool(bidirectional)
        self._options: dict[str, Any] = {
            "device": device,
            "threads": threads,
            "precision": precision,
        }
        self._layout = StateLayout(num_layers, self._state_parts, 1 + bidirectional, hidden_size)
        self._stack = _native.Stack(
            self._title.lower(),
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

    @overload
    def forward(
        self,
        x: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        state: Any = None,
        return_state: Literal[False] = False,
        training: bool = True,
    ) -> Floats: ...

    @overload
    def forward(
        self,
        x: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        state: Any = None,
        return_state: Literal[True],
        training: bool = True,
    ) -> tuple[Floats, State]: ...

    def forward(
        self,
        x: ArrayLike,
        lengths: ArrayLike | None = None,
        *,
        state: Any = None,
        return_state: bool = False,
        training: bool = True,
    ) -> Any:
        """The output at every step. Steps past a sequence's length cost nothing, and give zeros.

        The sequences start from `state`, or from zeros. With `return_state` it gives a pair: the
        output, and the state at each sequence's own end. Without `training` it is quicker, and
        `backward` cannot follow.
        """
        x = as_floats(x)
        if x.ndim not in (2, 3):
            raise ValueError("x must be [batch, steps, features] or [steps, features]")
        batch, steps = (1, *x.shape)[-3:-1]
        counts = np.full(batch, steps) if lengths is None else as_lengths(lengths, batch, steps)
        real_steps = None if lengths is None else (np.arange(steps) < counts[:, None]).ravel()
        call = _Call(next(_call_numbers), x.shape[:-1], real_steps)
        has_state = return_state or state is not None
        first = self._layout.to_rows(state, call.batch) if has_state else None
        y, last = self._stack.forward(call.pack(x), counts, first, training, call.number)
        self._last_call = self._this_thread.call = call
        y = call.pad(y)
        return (y, self._layout.from_rows(last, call.batch)) if return_state else y

    __call__ = forward

    @overload
    def backward(
        self, dy: ArrayLike, d_state: Any = None, *, return_state: Literal[False] = False
    ) -> Floats: ...

    @overload
    def backward(
        self, dy: ArrayLike, d_state: Any = None, *, return_state: Literal[True]
    ) -> tuple[Floats, State]: ...

    def backward(self, dy: ArrayLike, d_state: Any = None, *, return_state: bool = False) -> Any:
        """From the gradient at the last output, and any at the final state, adds to `gradients` and
        returns that at x. With `return_state` it also returns the one at the first state.
        """
        dy = as_floats(dy)
        call = getattr(self._this_thread, "call", None) or self._last_call
        if call is None:
            raise _native.Error("backward() must follow a forward()")
        if dy.shape[:-1] != call.layout:
            raise ValueError("dy must have the shape of the last output of forward")
        has_state = return_state or d_state is not None
        d_last = self._layout.to_rows(d_state, call.batch, "d_state") if has_state else None
        dx, d_first = self._stack.backward(call.pack(dy), d_last, call.number)
        self._this_thread.call = None
        dx = call.pad(dx)
        return (dx, self._layout.from_rows(d_first, call.batch)) if return_state else dx

    def stream(self) -> Stream:
        """For one step a call, with the weights as they are now."""
        return Stream(self._stack.stream(), self.hidden_size, self._layout)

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
        x = as_floats(x)
        steps = [str(name) for name in (range(1, len(x) + 1) if names is None else names)]
        return self._stack.inspect(x, steps, os.fspath(page or ""))

    def state_dict(self) -> dict[str, Floats]:
        """Copies. A gate has one bias, so `bias_hh` is zero, but for a GRU's last gate."""
        return self._stack.state(False)

    def load_state_dict(self, state: Mapping[str, ArrayLike]) -> None:
        """Weights that come without biases are trained and saved without them."""
        self._stack.set_state({name: as_floats(values) for name, values in state.items()})

    def save(self, path: Path) -> None:
        """As safetensors, for PyTorch's `load_state_dict`."""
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
    ) -> Self:
        """From a safetensors file with PyTorch's module in it. `prefix` picks one of several."""
        state = _native.read_state_dict(os.fspath(path), prefix)
        return cls._from_state(
            state, {"device": device, "threads": threads, "precision": precision}
        )

    @classmethod
    def _from_state(cls, state: dict[str, Floats], options: dict[str, Any]) -> Self:
        title, inputs, hidden, layers, bidirectional = _native.shape_of(state)
        if title != cls._title:
            raise _native.Error(f"these weights are an nn.{title}'s; use gatework.{title}.load")
        made = cls(inputs, hidden, layers, bidirectional, **options)
        made.load_state_dict(state)
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self.state_dict(), self._options), self._stack.training_state()

    def __setstate__(self, state: tuple[int, list[Floats]]) -> None:
        self._stack.set_training_state(*state)


class LSTM(_Recurrent):
    """As PyTorch's `nn.LSTM(..., batch_first=True)`, with the same names for its weights.

    Its state is a pair (h, c), each [layers x directions, batch, hidden].
    """

    _title = "LSTM"
    _state_parts = 2


class GRU(_Recurrent):
    """As PyTorch's `nn.GRU(..., batch_first=True)`, and used as `LSTM` is. Its state is h alone."""

    _title = "GRU"


class RNN(_Recurrent):
    """As PyTorch's `nn.RNN(..., batch_first=True)` with tanh. Its state is h alone."""

    _title = "RNN"
