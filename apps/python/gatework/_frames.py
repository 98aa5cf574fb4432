"""Between a data frame, or a dict of columns, and the engine's table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gatework import _native


class Table:
    """A pandas index counts as a column if it has a name or holds times."""

    def __init__(self, data: Any) -> None:
        self._is_pandas = hasattr(data, "reset_index")
        if self._is_pandas:
            data = data.to_frame() if data.ndim == 1 else data
            is_data = any(data.index.names) or hasattr(data.index, "freq")
            data = data.rename_axis("time") if is_data and not any(data.index.names) else data
            is_repeated = any(name in data.columns for name in data.index.names)
            data = data.reset_index(drop=not is_data or is_repeated)
        elif not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise TypeError(f"data must be a data frame or a dict of columns, not {type(data)}")
        names = [*(data if isinstance(data, Mapping) else data.columns)]
        self._columns = {str(name): data[name] for name in names}
        if len(self._columns) < len(names):
            raise ValueError("two columns have the same name; rename one")

    def native(self, group: str | None) -> _native.Frame:
        cells = [
            _cells(column, name.casefold() == (group or "").casefold())
            for name, column in self._columns.items()
        ]
        return _native.Frame([*self._columns], cells, len(cells[0]) if cells else 0)

    def groups_like(self, name: str, texts: list[str]) -> list[Any]:
        """The column's own values that the texts stand for."""
        own = {str(value).strip(): value for value in set(self._column(name).tolist())}
        return [own.get(text, text) for text in texts]

    def times_like(self, name: str, times: list[Any]) -> Any:
        """In the column's own type, where that is one for times or whole numbers."""
        kind = getattr(self._columns.get(name), "dtype", None)
        if getattr(kind, "kind", "") == "m":
            return np.round(np.array(times) * 1e9).astype("timedelta64[ns]").astype(kind)
        if self._is_pandas and hasattr(self._columns.get(name), "dt"):
            import pandas as pd

            own = self._columns[name]
            if getattr(kind, "tz", None) and own.dt.time.nunique() == 1:
                # Whole days keep their time on the clock through a change to summer time.
                local = pd.DatetimeIndex(times).tz_localize(None)
                times = local.tz_localize(own.dt.tz, ambiguous=True, nonexistent="shift_forward")
            return pd.Series(times).astype(kind)
        is_plain = isinstance(kind, np.dtype) and kind.kind in "Miu"
        return np.array(times).astype(kind) if is_plain else np.array(times)

    def like(self, columns: dict[str, Any]) -> Any:
        if not self._is_pandas:
            return {name: np.asarray(column) for name, column in columns.items()}
        import pandas as pd

        return pd.DataFrame(columns)

    def _column(self, name: str) -> np.ndarray[Any, Any]:
        return np.asarray(self._columns.get(name, []), dtype=object)


def _cells(column: Any, is_names: bool) -> Any:
    values = np.asarray(column, dtype=object if is_names else None)
    if values.ndim != 1:
        raise ValueError(f"a column must have one value in each row, not the shape {values.shape}")
    if values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    if values.dtype.kind in "fiu":
        return np.ascontiguousarray(values, np.float64)
    if str(getattr(column, "dtype", "")).startswith(("period[W", "period[Y")):
        values = np.asarray(column.dt.start_time)
    if values.dtype.kind == "M":
        return np.datetime_as_string(values).tolist()
    texts = [str(value) for value in values.tolist()]
    return ["" if text in ("None", "nan", "<NA>") else text for text in texts]
