"""The text classifier, with scikit-learn's conventions."""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatework import _native
from gatework._errors import not_fitted
from gatework._files import Path, as_bytes, from_bytes, parse_json
from gatework._labels import as_labels, refuse_measurements, spell
from gatework._settings import StoredRecipe, native_recipe, settings_of
from gatework._texts import as_columns, flatten, texts_for

_OWN_PARAMETERS = ("recipe", "vectors", "device", "threads", "verbose")


class Classifier:
    """Learns to label texts, by a built-in recipe or a TOML file.

    A setting is a key of the recipe, with two underscores for its dot, as in `lstm1__hidden=64`.
    Those of `[training]` need no prefix, as in `epochs=3`, and `encoder` is the encoder's name.

    Examples are a list, an array or a pandas column of texts; or for several texts each, such as a
    title and a body, a data frame or a list of tuples or of dicts. None and NaN are empty texts.
    """

    classes_: NDArray[Any]
    n_features_in_: int  # the texts of an example
    precision_: str  # that it predicts in
    training_: dict[str, Any]  # as `gatework train --json` gives it

    def __init__(
        self,
        recipe: Path | StoredRecipe = "default",
        *,
        vectors: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.recipe = recipe
        self.vectors = vectors
        self.device = device
        self.threads = threads
        self.verbose = verbose
        self._settings = settings
        self._fitted: _native.Classifier | None = None

    def fit(self, X: Any, y: Any) -> Classifier:
        """Holds out a share of the examples for early stopping and calibration."""
        names, columns = as_columns(X)
        if names is None:
            names = ["text"] if len(columns) == 1 else [f"text{n + 1}" for n in range(len(columns))]
        labels = as_labels(y)
        refuse_measurements(labels)
        model = _native.Classifier.train(
            native_recipe(self.recipe, self._settings),
            [*names, "label"],
            flatten([*columns, spell(labels)]),
            any(isinstance(label, str) for label in labels),
            os.fspath(self.vectors or ""),
            self.device,
            self.threads or 0,
            lambda line: print(line, file=sys.stderr) if self.verbose else None,
        )
        self._adopt(model)
        self.training_ = parse_json(model.training)
        for warning in self.training_["warnings"]:
            warnings.warn(warning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """[examples x classes], in the order of `classes_`."""
        return self._model.probabilities(*self._texts(X))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest: NDArray[np.intp] = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, over the examples that have a label. An unseen label is an error."""
        predicted = self.predict_proba(X).argmax(axis=1)
        labels = as_labels(y)
        if len(labels) != len(predicted):
            raise ValueError(f"there are {len(predicted)} examples and {len(labels)} labels")
        try:
            classes, remarks = self._model.classes_of(spell(labels))
        except _native.Error:  # but True is 1 in Python, however it is spelled
            own = {label: label for label in self.classes_.tolist()}
            classes, remarks = self._model.classes_of(spell([own.get(one, one) for one in labels]))
        for remark in remarks:
            warnings.warn(remark, stacklevel=2)
        truth = np.array(classes)
        weights = (truth >= 0) * (1.0 if sample_weight is None else np.asarray(sample_weight))
        if not weights.any():
            raise ValueError("there is no example with a label and a weight to score")
        return float(np.average(predicted == truth, weights=weights))

    def explain(self, example: Any) -> dict[str, Any]:
        """For one example, what `gatework predict --explain --json` gives."""
        return parse_json(self._model.explain(self._texts([example])[0]))

    def inspect(self, example: Any, page: Path | None = None) -> dict[str, Any]:
        """`tokens`, and `layers` with arrays of [token, unit]. It can also write the page."""
        return self._model.inspect(self._texts([example])[0], os.fspath(page or ""))

    def export(self, path: Path) -> None:
        """As `gatework export`: FILE.onnx, or FILE.safetensors for PyTorch's nn.LSTM."""
        self._model.export(os.fspath(path))

    def onnx_inputs(self, X: Any) -> dict[str, NDArray[Any]]:
        """The examples as the exported ONNX model takes them."""
        return self._model.onnx_inputs(*self._texts(X))

    def save(self, path: Path) -> None:
        self._model.save(os.fspath(path))

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        encoder: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
        precision: str | None = None,
    ) -> Classifier:
        """It has the labels, the recipe and the settings that it was trained with.

        It predicts in `precision`, if that is given, until it is fitted again.
        """
        model = _native.Classifier.load(
            os.fspath(path), os.fspath(encoder or ""), device, threads or 0, precision or ""
        )
        recipe, settings = settings_of(model)
        if encoder:
            settings.pop("encoder__revision", None)
            settings["encoder"] = encoder
        elif "encoder" in settings and not os.path.isdir(settings["encoder"]):
            beside = os.path.join(os.path.dirname(path), settings["encoder"])
            if os.path.isdir(beside):
                settings["encoder"] = beside
        classifier = cls(recipe, device=device, threads=threads, **settings)
        classifier._adopt(model, precision)
        return classifier

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OWN_PARAMETERS} | self._settings

    def set_params(self, **parameters: Any) -> Classifier:
        for name, value in parameters.items():
            (vars(self) if name in _OWN_PARAMETERS else self._settings)[name] = value
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, string=True, allow_nan=True),
        )

    _estimator_type = "classifier"  # for scikit-learn before 1.6

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"Classifier({self.recipe!r}{settings})"

    def __copy__(self) -> Classifier:
        """It shares the trained model, which no call changes."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _settings=dict(self._settings))
        return other

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fitted": self._fitted and as_bytes(self.save)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "settings" in state:  # as release 0.1 pickled it, with classes in an order of its own
            self._settings = vars(self).pop("settings")
            if "_order" in state:
                self.classes_ = self.classes_[vars(self).pop("_order").argsort()]
        if state["_fitted"] is None:
            return
        encoder = os.fspath(self._settings.get("encoder") or "")
        compute = (self.device, self.threads or 0, state.get("_precision") or "")
        self._fitted = from_bytes(
            state["_fitted"], lambda path: _native.Classifier.load(path, encoder, *compute)
        )

    @property
    def _model(self) -> _native.Classifier:
        if self._fitted is None:
            raise not_fitted("this Classifier has not been fitted; call fit or load first")
        return self._fitted

    def _adopt(self, model: _native.Classifier, precision: str | None = None) -> None:
        self._fitted = model
        self._precision = precision  # that the user chose over the model's own
        self.classes_ = np.array(model.labels)
        self.precision_ = model.precision
        self.n_features_in_ = len(model.columns)

    def _texts(self, X: Any) -> tuple[list[str], int]:
        model = self._model
        return texts_for(X, lambda: model.columns, model.find_columns)
