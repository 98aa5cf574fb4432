"""The arrays that the engine takes."""

import os
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatework._texts import is_missing

Floats = NDArray[np.float32]
Path = str | os.PathLike[str]


def without_torch(values: Any) -> Any:
    """PyTorch's tensors may have a gradient, or be of a type or on a device that NumPy lacks."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return values.float() if values.is_floating_point() else values


def as_floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(without_torch(values), np.float32)


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Of numbers; or else of the objects as they are, which NumPy would turn into text."""
    try:
        array = np.asarray(without_torch(values))
    except ValueError:
        raise ValueError(f"{name} must be an array here, and has rows of unequal lengths") from None
    return array if array.dtype.kind in "biuf" else np.array(values, dtype=object)


def as_numbers_or_text(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.dtype != object:
        return array
    values = array.ravel().tolist()
    if any(map(is_missing, values)):
        raise ValueError(f"{name} has a missing value; remove or replace it")
    if all(isinstance(value, str) for value in values):
        return np.array([*map(str.__str__, values)]).reshape(array.shape)  # an Enum's value
    if all(isinstance(value, Real | np.bool_) for value in values):
        return np.array(values).reshape(array.shape)
    raise ValueError(f"{name} must hold only numbers, or only text")


def as_lengths(lengths: ArrayLike, batch: int, steps: int) -> NDArray[np.int64]:
    """Of sequences that are padded to `steps`."""
    counts = np.ravel(lengths)
    if counts.dtype.kind not in "iu" or len(counts) != batch:
        raise ValueError(f"lengths must be {batch} whole numbers")
    if ((counts < 0) | (counts > steps)).any():
        raise ValueError(f"lengths must be from 0 to {steps}")
    return counts.astype(np.int64)
