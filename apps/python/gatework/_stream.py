"""A network on a sequence that arrives a step at a time."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from gatework import _native
from gatework._arrays import Floats, as_floats
from gatework._state import State, StateLayout


class Stream:
    """Comes from the `stream()` of an LSTM, a GRU, an RNN or a Network, and has the weights as they
    were then. Call it with one step to get the output for the sequence so far.
    """

    def __init__(
        self,
        native: _native.Stream,
        outputs: int,
        layout: StateLayout | None = None,
        reads_tokens: bool = False,
    ) -> None:
        self._native = native
        self._outputs = outputs
        self._layout = layout
        self._reads_tokens = reads_tokens

    def __call__(self, x: Any) -> Floats:
        """`x` is one token, or one step's features, alone or as a batch of one."""
        y = np.empty(self._outputs, np.float32)
        if self._reads_tokens:
            if not hasattr(x, "__index__") or abs(operator.index(x)) >= 2**31:
                raise ValueError(f"a step of this stream is one token's number, not {x!r}")
            self._native.step_by_token(operator.index(x), y)
            return y
        x = as_floats(x)
        if x.ndim > 1:
            if x.shape[:-1] != (1,):
                raise ValueError(f"a stream takes one step's features, not the shape {x.shape}")
            y = y[None]
        self._native.step(x, y)
        return y

    @property
    def state(self) -> State:
        """A copy, which can be assigned back. That of an LSTM, a GRU or an RNN is as their
        `forward` gives it for a lone sequence; a Network's is one flat array.
        """
        flat = self._native.state()
        return flat if self._layout is None else self._layout.from_rows(flat, ())

    @state.setter
    def state(self, state: Any) -> None:
        layout = self._layout
        self._native.set_state(as_floats(state) if layout is None else layout.to_rows(state, ())[0])

    def reset(self) -> None:
        """Goes back to the start of a sequence."""
        self._native.reset()

    def copy(self) -> Stream:
        """One that goes on from the same state by itself, and shares the weights."""
        return Stream(self._native.copy(), self._outputs, self._layout, self._reads_tokens)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Stream:
        return self.copy()
