"""The arrays that the engine takes."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Path = str | os.PathLike[str]


def as_floats(values: ArrayLike) -> Floats:
    if hasattr(values, "detach"):  # PyTorch's, which may be of a type or a device that NumPy lacks
        values = values.detach().cpu().float()
    return np.ascontiguousarray(values, np.float32)


def as_lengths(lengths: ArrayLike, batch: int, steps: int) -> NDArray[np.int64]:
    """Of sequences that are padded to `steps`."""
    counts = np.ravel(lengths)
    if counts.dtype.kind not in "iu" or len(counts) != batch:
        raise ValueError(f"lengths must be {batch} whole numbers")
    if ((counts < 0) | (counts > steps)).any():
        raise ValueError(f"lengths must be from 0 to {steps}")
    return counts.astype(np.int64)
