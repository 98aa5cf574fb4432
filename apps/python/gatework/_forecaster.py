"""The forecaster, on data frames."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from gatework import _native
from gatework._errors import not_fitted
from gatework._files import Path, as_bytes, from_bytes, parse_json
from gatework._frames import Table
from gatework._settings import changes_of

Columns = str | Sequence[str]
_RULES = ("target", "horizon", "window", "time", "group", "features")


class Forecaster:
    """Learns to forecast columns of numbers, as `gatework train --recipe forecast` does.

    Data is a pandas or Polars data frame, or a dict of columns. A setting is a key of the recipe,
    with two underscores for its dot, as in `lstm1__hidden=32`. One of `[training]` needs no prefix.
    """

    training_: dict[str, Any]  # as `gatework train --json` gives it

    def __init__(
        self,
        target: Columns,
        horizon: int,
        *,
        window: int | None = None,
        time: Columns | None = None,
        group: str | None = None,
        features: Columns | None = None,
        recipe: Path = "forecast",
        device: str = "auto",
        threads: int | None = None,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.target = target
        self.horizon = horizon
        self.window = window
        self.time = time
        self.group = group
        self.features = features
        self.recipe = recipe
        self.device = device
        self.threads = threads
        self.verbose = verbose
        self._settings = settings
        self._fitted: _native.Forecaster | None = None

    def fit(self, data: Any) -> Forecaster:
        """The latest rows are held out, to stop the training and to size the intervals."""
        rules = {f"forecast__{name}": _listed(getattr(self, name)) for name in _RULES}
        self._fitted = _native.Forecaster.train(
            Table(data).native(self.group),
            os.fspath(self.recipe),
            changes_of({"test_fraction": 0} | rules | self._settings),
            self.device,
            self.threads or 0,
            lambda line: print(line, file=sys.stderr) if self.verbose else None,
        )
        self.training_ = parse_json(self._fitted.training)
        _warn(self.training_["warnings"])
        return self

    def predict(self, data: Any) -> Any:
        """A row for each step after the last of each series, as a data frame for pandas's.

        It has any group and time, then `step`, and for each target such columns as `sales`,
        `sales_low` and `sales_high`. The last two are the ends of an 80% interval.
        """
        table, rules = Table(data), parse_json(self._model.rules)
        groups, times, numbers, remarks = self._model.predict(table.native(rules["group"]))
        _warn(remarks)
        columns: dict[str, Any] = {}
        if rules["group"]:
            columns[rules["group"]] = table.groups_like(rules["group"], groups)
        if times:
            name = rules["time"][0] if len(rules["time"]) == 1 else "time"
            columns[name] = table.times_like(name, times)
        counter = "steps_ahead" if "step" in (*columns, *rules["target"]) else "step"
        columns[counter] = np.arange(len(groups)) % rules["horizon"] + 1
        for place, name in enumerate(rules["target"]):
            for end, suffix in enumerate(("", "_low", "_high")):
                columns[name + suffix] = numbers[:, place, end]
        return table.like(columns)

    def evaluate(self, data: Any) -> dict[str, Any]:
        """Scores rolling forecasts, as `gatework eval --json` does."""
        scores = parse_json(self._model.evaluate(Table(data).native(self.group)))
        _warn(scores["warnings"])
        return scores

    def save(self, path: Path) -> None:
        self._model.save(os.fspath(path))

    @classmethod
    def load(cls, path: Path, *, device: str = "auto", threads: int | None = None) -> Forecaster:
        """It has its columns, window and horizon. Fitting it again takes the built-in recipe."""
        model = _native.Forecaster.load(os.fspath(path), device, threads or 0)
        rules = parse_json(model.rules)
        rules["time"] = rules["time"] or "none"
        forecaster = cls(**{name: rules[name] for name in _RULES}, device=device, threads=threads)
        forecaster._fitted = model
        return forecaster

    def __repr__(self) -> str:
        given = {name: getattr(self, name) for name in _RULES} | self._settings
        shown = [f"{name}={value!r}" for name, value in given.items() if value is not None]
        return f"Forecaster({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fitted": self._fitted and as_bytes(self.save)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_fitted"] is not None:
            self._fitted = from_bytes(
                state["_fitted"],
                lambda path: _native.Forecaster.load(path, self.device, self.threads or 0),
            )

    @property
    def _model(self) -> _native.Forecaster:
        if self._fitted is None:
            raise not_fitted("this Forecaster has not been fitted; call fit or load first")
        return self._fitted


def _listed(value: Any) -> Any:
    """Columns may be a pandas index."""
    return value.tolist() if hasattr(value, "tolist") else value


def _warn(remarks: list[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
