"""From lists, arrays and pandas objects to the flat lists of strings that the library takes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return value is None or bool(is_nan) or type(value).__name__ == "NAType"


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    raise TypeError(f"a text must be a str, not {type(value).__name__}")


def as_list(values: Any) -> list[Any]:
    if isinstance(values, str | bytes):
        raise TypeError("expected a list of examples, not one string; put it in a list")
    if hasattr(values, "__array__") and not hasattr(values, "tolist"):
        values = np.asarray(values)
    return values.tolist() if hasattr(values, "tolist") else list(values)


def as_columns(examples: Any) -> tuple[list[str] | None, list[list[Any]]]:
    """The columns' names, if they have any, and their values."""
    if hasattr(type(examples), "toarray"):
        raise TypeError("expected texts, not a sparse matrix; leave the vectorizer out")
    if hasattr(examples, "columns") or isinstance(examples, Mapping):
        names = list(getattr(examples, "columns", examples))
        return [str(name) for name in names], [as_list(examples[name]) for name in names]
    rows = as_list(examples)
    if rows and isinstance(rows[0], Mapping):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return [str(name) for name in names], [[row.get(name) for row in rows] for name in names]
    if rows and isinstance(rows[0], list | tuple | np.ndarray):
        if any(isinstance(row, str) or len(row) != len(rows[0]) for row in rows):
            raise ValueError("every example must have the same number of texts")
        return None, [list(column) for column in zip(*rows, strict=True)]
    return None, [rows]


def flatten(columns: list[list[Any]]) -> list[str]:
    """Row after row."""
    if len({len(column) for column in columns}) > 1:
        raise ValueError(f"the columns and labels differ in length: {[*map(len, columns)]}")
    values = columns[0] if len(columns) == 1 else [v for r in zip(*columns, strict=True) for v in r]
    return [value if type(value) is str else as_text(value) for value in values]


def texts_for(
    examples: Any, wanted: Callable[[], list[str]], find: Callable[[list[str]], list[int]]
) -> tuple[list[str], int]:
    """A model's texts, and how many there are for each example. Named columns go by their names."""
    names, columns = as_columns(examples)
    if names is not None:
        places = find(names)
        # A column may be left out, unless another could have been meant in its place.
        if min(places) >= 0 or sum(at >= 0 for at in places) == len(names):
            columns = [columns[at] if at >= 0 else [""] * len(columns[0]) for at in places]
        elif len(columns) != 1:
            raise ValueError(f"the model reads {wanted()}, and the columns are {names}")
    return flatten(columns), len(columns)
