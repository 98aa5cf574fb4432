"""From arrays and lists of sequences, and their answers, to rows that lie end to end."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatework._arrays import (
    Floats,
    as_array,
    as_floats,
    as_lengths,
    as_numbers_or_text,
    without_torch,
)

_NO_INTEGERS = np.empty(0, np.int32)
_NO_FLOATS = np.empty(0, np.float32)


class Packed(NamedTuple):
    """As the engine's `Examples`. What is not wanted is empty."""

    offsets: NDArray[np.int64] = np.zeros(1, np.int64)
    tokens: NDArray[np.int32] = _NO_INTEGERS
    features: Floats = _NO_FLOATS
    labels: NDArray[np.int32] = _NO_INTEGERS
    targets: Floats = _NO_FLOATS
    per_step: bool = False

    def take(self, chosen: NDArray[np.bool_]) -> Packed:
        """Some of the sequences."""
        lengths = np.diff(self.offsets)
        steps = np.repeat(chosen, lengths)
        answers = steps if self.per_step else chosen

        def rows(array: NDArray[Any], which: NDArray[np.bool_]) -> NDArray[Any]:
            return array[which] if len(array) > 0 else array

        inputs = rows(self.tokens, steps), rows(self.features, steps)
        wanted = rows(self.labels, answers), rows(self.targets, answers)
        return Packed(_offsets_of(lengths[chosen]), *inputs, *wanted, self.per_step)


def _offsets_of(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)])


def as_array_or_list(values: Any) -> Any:
    """An array if it is one already, or can become one by itself; otherwise a list."""
    if hasattr(values, "__array__"):
        values = np.asarray(without_torch(values))
        return values.tolist() if values.dtype == object and values.ndim == 1 else values
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise ValueError(f"expected an array or a list, and got {type(values).__name__}")
    return list(values)


@dataclass
class Sequences:
    rows: NDArray[Any]  # one for each step
    lengths: NDArray[np.int64]
    padded_to: int | None  # if they came as one array

    @classmethod
    def read(cls, values: Any, lengths: ArrayLike | None, name: str) -> Sequences:
        values = as_array_or_list(values)
        if isinstance(values, np.ndarray):
            return cls._from_array(values, lengths, name)
        if lengths is not None:
            return cls._from_array(as_array(values, f"{name}, which has lengths,"), lengths, name)
        arrays = [as_array(one, f"each sequence of {name}") for one in values]
        if any(one.ndim == 0 for one in arrays):
            raise ValueError(f"{name} must be a list of sequences; for one sequence, pass [{name}]")
        filled = [(number, one) for number, one in enumerate(arrays) if len(one) > 0]
        for number, one in filled:
            if one.shape[1:] != filled[0][1].shape[1:]:
                raise ValueError(
                    f"the steps of {name}[{number}] have the shape {one.shape[1:]}, and those of "
                    f"{name}[{filled[0][0]}] have {filled[0][1].shape[1:]}"
                )
        rows = np.concatenate([one for _, one in filled]) if filled else np.empty(0, np.int32)
        return cls(
            as_numbers_or_text(rows, name), np.array([len(one) for one in arrays], np.int64), None
        )

    @classmethod
    def _from_array(cls, values: NDArray[Any], lengths: ArrayLike | None, name: str) -> Sequences:
        if values.ndim not in (2, 3):
            raise ValueError(
                f"{name} has the shape {values.shape}, and must be [sequences, steps, features], "
                "[sequences, steps], or a list of sequences"
            )
        count, steps = values.shape[:2]
        if lengths is None:
            rows = values.reshape(count * steps, *values.shape[2:])
            return cls(as_numbers_or_text(rows, name), np.full(count, steps, np.int64), steps)
        counts = as_lengths(lengths, count, steps)
        return cls(
            as_numbers_or_text(values[np.arange(steps) < counts[:, None]], name), counts, steps
        )

    @property
    def features(self) -> int:
        return int(np.prod(self.rows.shape[1:]))

    def pack(self, features: int, vocabulary: int) -> Packed:
        """For a network that reads so many features, or else tokens."""
        offsets = _offsets_of(self.lengths)
        if len(self.rows) == 0:
            return Packed(offsets)
        if vocabulary > 0:
            return Packed(offsets, tokens=self._tokens(vocabulary))
        if self.rows.dtype.kind not in "biuf" or self.rows.ndim > 2:
            raise ValueError("each step of X must be a number, or a row of numbers")
        if self.features != features:
            raise ValueError(
                f"the network reads {features} features at each step, and X has {self.features}; "
                "X is [sequences, steps, features], so for one sequence pass [X]"
            )
        if self.padded_to == 1 and self.rows.ndim == 1:
            raise ValueError(
                "X is one column, which may be one sequence or many of one step; "
                "pass [X] for the first, or X[:, None] for the second"
            )
        return Packed(offsets, features=as_floats(self.rows))

    def _tokens(self, vocabulary: int) -> NDArray[np.int32]:
        if self.rows.dtype.kind not in "iu" or self.features != 1:
            raise ValueError("for an Embedding, each step of X must be one token's whole number")
        for token in (self.rows.min(), self.rows.max()):
            if not 0 <= token < vocabulary:
                raise ValueError(f"X has the token {token}, outside the vocabulary of {vocabulary}")
        return self.rows.astype(np.int32).ravel()

    def unpack(self, rows: NDArray[Any]) -> Any:
        """Rows for each of these steps, in the form that the sequences came in."""
        if self.padded_to is None:
            ends = np.cumsum(self.lengths)
            return [
                rows[end - length : end] for end, length in zip(ends, self.lengths, strict=True)
            ]
        padded = np.zeros((len(self.lengths), self.padded_to, *rows.shape[1:]), rows.dtype)
        padded[np.arange(self.padded_to) < self.lengths[:, None]] = rows
        return padded
