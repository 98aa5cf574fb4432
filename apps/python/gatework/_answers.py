"""The labels or targets of sequences: one for each sequence, or one for each step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatework._arrays import Floats, as_array, as_floats, as_numbers_or_text
from gatework._sequences import Sequences, as_array_or_list

_FOR_STEPS = (
    "for an answer at every step, give y the lengths of X and leave all_steps to the first fit"
)
Names = list[str] | list[bool]


def is_per_step(y: Any, x: Sequences, outputs: int, are_labels: bool) -> bool:
    """Whether `y` has an answer for each step, by its shape."""
    y = _one_for_each(y, x)
    shapes = {y.shape[1:]} if isinstance(y, np.ndarray) else {np.shape(one) for one in y}
    if len(shapes) > 1:
        return True
    (shape,) = shapes
    if len(shape) != 1:
        return len(shape) > 1
    (width,) = shape
    fits_steps = x.padded_to == width or bool((x.lengths == width).all())
    if not are_labels:
        return fits_steps and width != outputs
    if fits_steps and width == outputs > 1 and _is_one_hot(np.asarray(y)):
        raise ValueError(
            "y may be one-hot rows or a label for each step; pass y.argmax(axis=1) for the first, "
            "or set all_steps=True on the last recurrent layer for the second"
        )
    return fits_steps and width > 1


def rows_of_answers(y: Any, x: Sequences, per_step: bool) -> NDArray[Any]:
    y = _one_for_each(y, x)
    if not per_step:
        if not isinstance(y, np.ndarray) and len({np.shape(one) for one in y}) > 1:
            raise ValueError("the network gives one answer for each sequence, and y has several")
        rows = as_array(y, "y")
        return as_numbers_or_text(rows, "y")
    if np.ndim(y[0]) == 0:
        raise ValueError("the network answers at every step, and y has one answer for a sequence")
    is_padded = all(len(one) == x.padded_to for one in (y[:1] if isinstance(y, np.ndarray) else y))
    steps = Sequences.read(y, x.lengths if is_padded else None, "y")
    for number in np.flatnonzero(steps.lengths != x.lengths)[:1]:
        raise ValueError(
            f"X[{number}] has {x.lengths[number]} steps, and y[{number}] has "
            f"{steps.lengths[number]} answers"
        )
    return steps.rows


def as_targets(rows: NDArray[Any], outputs: int) -> Floats:
    if rows.dtype.kind not in "biuf":
        raise ValueError('this loss needs numbers in y; for classes, use loss="cross_entropy"')
    if rows.shape[1:] != (outputs,) and (rows.ndim, outputs) != (1, 1):
        raise ValueError(
            f"the network's output has the shape ({outputs},), and an answer in y has "
            f"{rows.shape[1:]}; change the units of the last layer, or {_FOR_STEPS}"
        )
    return as_floats(rows)


def find_names(rows: NDArray[Any], classes: int) -> Names | None:
    """The classes in order, if the labels are text or truth values."""
    if rows.dtype == bool and classes == 2:
        return [False, True]
    if rows.dtype.kind not in "UT":
        return None
    names: list[str] = np.unique(rows).tolist()
    if len(names) < 2:
        raise ValueError("y must have at least two classes")
    if len(names) != classes:
        raise ValueError(
            f"y has {len(names)} classes, and the network tells {classes} apart; "
            f"end it with Dense({len(names)})"
        )
    return names


def as_class_numbers(rows: NDArray[Any], classes: int, names: Names | None) -> NDArray[np.int32]:
    if rows.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"an answer in y has the shape {rows.shape[1:]}, and must be one label; "
            f"for one-hot rows, pass y.argmax(axis=-1), or {_FOR_STEPS}"
        )
    distinct, places = np.unique(rows.ravel(), return_inverse=True)
    known = {label: number for number, label in enumerate(names or range(classes))}
    for label in distinct.tolist():
        if label in known:
            continue
        if names is not None:
            raise ValueError(f"y has the label {label!r}, which is none of {names}")
        raise ValueError(
            f"y has the label {label!r}, and the network's classes are 0 to {classes - 1}; "
            "number them from 0, or give a new network text, and end with a unit for each"
        )
    return np.array([known[label] for label in distinct.tolist()], np.int32)[places]


def _one_for_each(y: Any, x: Sequences) -> Any:
    y = as_array_or_list(y)
    count = len(y) if isinstance(y, list) or y.ndim > 0 else 1
    if count != len(x.lengths):
        raise ValueError(f"X has {len(x.lengths)} sequences, and y has answers for {count}")
    if count == 0:
        raise ValueError("X has no sequences")
    return y


def _is_one_hot(rows: NDArray[Any]) -> bool:
    return bool(np.isin(rows, (0, 1)).all() and ((rows == 1).sum(axis=1) == 1).all())
