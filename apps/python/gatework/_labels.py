"""From lists, arrays and pandas objects to labels of one type that a model file can keep."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from gatework._errors import conversion_warning
from gatework._texts import as_list, is_missing

Label = str | int | float | bool | None


def as_labels(y: Any) -> list[Label]:
    """All strings, or all numbers or truth values of one type; with None for a missing one."""
    values = _one_for_each_example(y)
    present = [value for value in values if not is_missing(value)]
    kinds = set(map(type, present))
    if any(issubclass(kind, list | tuple | set | frozenset | dict | np.ndarray) for kind in kinds):
        raise ValueError("y must be one label for each example, not a list of several labels")
    uniform: Iterator[Label]
    if all(issubclass(kind, str) for kind in kinds):
        uniform = map(str.__str__, present)  # the value of an enumeration, and not its name
    else:
        uniform = iter(_as_numbers(present, kinds))
    return [None if is_missing(value) else next(uniform) for value in values]


def spell(labels: list[Label]) -> list[str]:
    return ["" if label is None else str(label) for label in labels]


def refuse_measurements(labels: list[Label]) -> None:
    distinct = set(labels)
    has_fractions = any(isinstance(label, float) and not label.is_integer() for label in distinct)
    if has_fractions and len(distinct) > max(len(labels) / 2, 10):
        raise ValueError("y looks continuous, and a classifier needs classes; put it into bins")


def _one_for_each_example(y: Any) -> list[Any]:
    if y is None:
        raise ValueError("a Classifier requires y to be passed, but the target y is None")
    # A list may hold lists of several lengths, and a string must not become NumPy's.
    values = np.array(y, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; pass its one column",
            conversion_warning(),
            stacklevel=4,
        )
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"y must be one label for each example, but has the shape {values.shape}")
    return as_list(values)


def _as_numbers(labels: list[Any], kinds: set[type]) -> list[Any]:
    if not all(
        issubclass(kind, int | float | np.bool_ | np.integer | np.floating) for kind in kinds
    ):
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise ValueError(
            f"Unknown label type: y has {names}, and must be all strings, or all numbers or truth "
            "values; convert it, as with map(str, y)"
        )
    numbers = np.array(labels)
    if numbers.dtype == object or not np.isfinite(numbers).all() or numbers.max() >= 2.0**63:
        raise ValueError("y has a number that is infinite, or too large for 64 bits")
    return as_list(numbers)
