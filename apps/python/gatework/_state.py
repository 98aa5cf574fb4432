"""From a state as PyTorch shapes it to the engine's one row for each sequence, and back."""

from typing import Any, NamedTuple

import numpy as np

from gatework._arrays import Floats, as_floats

State = Floats | tuple[Floats, Floats]


class StateLayout(NamedTuple):
    """A row has the layers in turn. A layer has each direction's h, and then any c likewise."""

    layers: int
    parts: int  # 2 with a c
    directions: int
    hidden: int

    def to_rows(self, state: Any, batch: tuple[int, ...], name: str = "state") -> Floats:
        """`batch` is empty for a lone sequence. None stands for zeros."""
        shape = (self.layers * self.directions, *batch, self.hidden)
        parts = [state] if self.parts == 1 else state
        if state is None:
            parts = [None] * self.parts
        elif not isinstance(parts, tuple | list) or len(parts) != self.parts:
            raise ValueError(f"an LSTM's {name} is a pair (h, c), each of the shape {shape}")
        arrays = [np.zeros(shape, np.float32) if one is None else as_floats(one) for one in parts]
        for letter, array in zip("hc", arrays, strict=False):
            if array.shape != shape:
                raise ValueError(
                    f"the {name}'s {letter} has the shape {array.shape}, and must have {shape}: "
                    f"layers times directions, {'batch, ' * len(batch)}hidden size"
                )
        count = batch[0] if batch else 1
        split = np.reshape(arrays, (self.parts, self.layers, self.directions, count, self.hidden))
        return as_floats(split.transpose(3, 1, 0, 2, 4).reshape(count, np.prod(self)))

    def from_rows(self, rows: Floats, batch: tuple[int, ...]) -> State:
        shape = (self.layers * self.directions, *batch, self.hidden)
        parts = rows.reshape(-1, *self).transpose(2, 1, 3, 0, 4)
        h, *c = (as_floats(part).reshape(shape) for part in parts)
        return (h, c[0]) if c else h
