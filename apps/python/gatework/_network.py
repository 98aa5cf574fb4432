"""A network of one's own, on the engine's trainer."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gatework import _answers, _native, _steps
from gatework._arrays import Floats, Path, as_floats
from gatework._errors import not_fitted
from gatework._fitting import check_settings, hold_out
from gatework._progress import Progress
from gatework._sequences import Packed, Sequences
from gatework._stream import Stream
from gatework._summary import Summary, summarise
from gatework.layers import Embedding, Layer

_LOSSES = ("cross_entropy", "squared_error", "absolute_error")
_SHORT_NAMES = {"mse": "squared_error", "mae": "absolute_error"}


class Network:
    """Layers in a row, and a loss: "cross_entropy", "squared_error" or "absolute_error".

    `X` is an array of [sequences, steps, features], with any `lengths` if it is padded; or a list
    of [steps, features] of any lengths. For one feature or for tokens, leave out the last axis.
    `y` has an answer for each sequence or for each step. The first `fit` sets the number of
    features and the kind of answer, and makes the weights.
    """

    def __init__(
        self,
        layers: Iterable[Layer],
        loss: str = "cross_entropy",
        *,
        seed: int = 1,
        device: str = "auto",
        threads: int | None = None,
        precision: str = "fp32",
    ) -> None:
        self._layers = list(layers)
        self._set_up(loss, seed, device, threads)
        _steps.check_layers(self._layers, self._classifies)
        self._precision = precision

    def _set_up(self, loss: str, seed: int, device: str, threads: int | None) -> None:
        self._loss = _SHORT_NAMES.get(loss, loss)
        if self._loss not in _LOSSES:
            raise ValueError(f"loss must be one of {', '.join(_LOSSES)}, not {loss!r}")
        self.classes: _answers.Names | None = None  # unless the labels are numbers
        self._is_trained = False
        self.history: dict[str, list[float]] = {}  # of the last `fit`
        self._seed = operator.index(seed) % 2**32
        self._place = (device, threads or 0)
        self._native: _native.Network | None = None

    def build(self, features: int = 0, per_step: bool = False) -> Network:
        """Makes new weights without data. Tokens need no `features`."""
        self._adopt(self._create(features, per_step))
        self.classes, self._is_trained = None, False
        return self

    def fit(
        self,
        X: Any,
        y: Any,
        epochs: int = 10,
        *,
        lengths: ArrayLike | None = None,
        batch_size: int = 32,
        learning_rate: float = 3e-3,
        learning_rate_decay: float = 1,
        weight_decay: float = 0,
        clip_norm: float = 1,
        truncation: int = 0,
        validation_data: tuple[Any, ...] | None = None,
        validation_fraction: float = 0,
        patience: int = 0,
        verbose: bool = True,
    ) -> dict[str, list[float]]:
        """Trains on from the present weights with a new Adam, and returns the `history`.

        `validation_data` is (X, y) or (X, y, lengths); `validation_fraction` holds out the last
        sequences instead, or the last of each class. With `patience`, training ends that many
        epochs after its best one, and goes back to that. With `truncation`, there is an update
        after each so many steps, and the state is carried on. A failure changes nothing.
        """
        settings = {
            "epochs": epochs,
            "batch_size": batch_size,
            "learning_rate": learning_rate,
            "learning_rate_decay": learning_rate_decay,
            "weight_decay": weight_decay,
            "clip_norm": clip_norm,
            "truncation": truncation,
            "patience": patience,
        }
        check_settings(settings)
        if validation_data is not None and validation_fraction:
            raise ValueError("give validation_data or validation_fraction, and not both")
        if patience and validation_data is None and not validation_fraction:
            raise ValueError("patience needs validation_data or validation_fraction")
        before = dict(vars(self))
        try:
            x = Sequences.read(X, lengths, "X")
            if self._native is None:
                self._build_for(x, y)
            training, validation = hold_out(
                self._examples(x, y, not self._is_trained), validation_fraction
            )
            if validation_data is not None:
                validation = self._read_validation(validation_data)
            self._is_trained = True
            progress = Progress(epochs, self._classifies, verbose)
            self.history = progress.history
            settings["seed"] = self._seed
            self._seed = (self._seed + 1) % 2**32  # so that the next fit has other batches
            progress.finish(
                self._built().fit(
                    self.loss, training, validation, settings, progress.show, progress.end_epoch
                )
            )
        except (ValueError, TypeError):
            self.__dict__ = before
            raise
        return self.history

    def predict(self, X: Any, lengths: ArrayLike | None = None) -> Any:
        """A row for each sequence, or rows for each step in the form that `X` has.

        A row is the last layer's output, or with cross-entropy each class's probability.
        """
        x, rows = self._predict_rows(X, lengths)
        return x.unpack(rows) if self._per_step else rows

    def classify(self, X: Any, lengths: ArrayLike | None = None) -> Any:
        """The likeliest label, in place of each row of `predict`."""
        if not self._classifies:
            raise ValueError('classify needs loss="cross_entropy"; use predict')
        x, rows = self._predict_rows(X, lengths)
        labels = rows.argmax(axis=1)
        if self.classes is not None:
            labels = np.array(self.classes)[labels]
        return x.unpack(labels) if self._per_step else labels

    def evaluate(self, X: Any, y: Any, lengths: ArrayLike | None = None) -> dict[str, float]:
        """The mean `loss` of the answers, and with cross-entropy their `accuracy`."""
        loss, accuracy = self._built().evaluate(self.loss, self._read_examples(X, y, lengths))
        return {"loss": loss, "accuracy": accuracy} if self._classifies else {"loss": loss}

    def stream(self) -> Stream:
        """For one step a call. It gives what `predict` would for the sequence so far."""
        native = self._built().stream(self._classifies)
        outputs = max(self._outputs, 2) if self._classifies else self._outputs
        return Stream(native, outputs, reads_tokens=self._vocabulary > 0)

    def summary(self) -> Summary:
        """A table of the layers, as text."""
        return summarise(self._built().summary())

    @property
    def loss(self) -> str:
        return self._loss

    @property
    def precision(self) -> str:
        """That of its predictions on this device."""
        return self._built().precision

    def weights(self) -> dict[str, Floats]:
        """Copies, by names such as "dense1.bias"."""
        return self._built().weights()

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Some or all of them, in the shapes that `weights` gives."""
        shapes = {name: array.shape for name, array in self.weights().items()}
        arrays = {name: np.atleast_2d(as_floats(values)) for name, values in weights.items()}
        for name, array in arrays.items():
            if name not in shapes:
                raise ValueError(f"there is no {name}, only {', '.join(shapes)}")
            if array.shape != shapes[name] or not np.isfinite(array).all():
                raise ValueError(f"{name} must be finite numbers of the shape {shapes[name]}")
        for name, array in arrays.items():
            self._built().set_weights(name, array)

    def save(self, path: Path) -> None:
        """As one safetensors file, which `load_network` opens in C++ too."""
        notes = {"loss": self.loss, "classes": self.classes, "seed": self._seed}
        self._built().save(os.fspath(path), json.dumps({"python": notes}))

    @classmethod
    def load(
        cls,
        path: Path,
        loss: str | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        precision: str | None = None,
    ) -> Network:
        """A file from C++ names no `loss`. Without one here, it is taken for squared error."""
        native = _native.Network.load(os.fspath(path), precision or "", device, threads or 0)
        is_ours = native.notes.startswith('{"python": ')
        notes = json.loads(native.notes)["python"] if is_ours else {}
        made = cls.__new__(cls)
        made._layers = []
        made._set_up(loss or notes.get("loss", "mse"), notes.get("seed", 1), device, threads)
        made.classes = notes.get("classes")
        made._is_trained = True
        made._adopt(native)
        return made

    def export(self, path: Path) -> None:
        """FILE.onnx has the whole network, with its state in and out. FILE.safetensors has its
        recurrent layers, for PyTorch's `load_state_dict`.
        """
        path = os.fspath(path)
        if path.endswith(".onnx"):
            self._built().export_onnx(path, self._classifies)
        elif path.endswith(".safetensors"):
            _native.write_state_dict(self._built().recurrent_weights(), path)
        else:
            raise ValueError("the name of an export must end in .onnx or .safetensors")

    def __getstate__(self) -> dict[str, Any]:
        if self._native is None:
            return vars(self)
        weights = self._native.steps, self._native.precision, self.weights()
        return vars(self) | {"_native": weights}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_native"] is not None:
            steps, precision, weights = state["_native"]
            self._native = _native.Network.create(steps, 0, precision, *self._place)
            self.set_weights(weights)

    @property
    def _classifies(self) -> bool:
        return self.loss == "cross_entropy"

    def _built(self) -> _native.Network:
        if self._native is None:
            raise not_fitted("this Network has no weights yet; call fit, or build(features)")
        return self._native

    def _create(self, features: int, per_step: bool) -> _native.Network:
        if not self._layers:
            raise ValueError("a Network that was loaded keeps its weights; make a new one instead")
        if isinstance(self._layers[0], Embedding):
            features = 0
        elif features < 1:
            raise ValueError("a network without an Embedding needs at least one feature")
        steps = _steps.format_steps(self._layers, features, per_step)
        return _native.Network.create(steps, self._seed, self._precision, *self._place)

    def _adopt(self, native: _native.Network) -> None:
        self._native = native
        first = json.loads(native.steps)[0]
        self._features, self._vocabulary = first["features"], first["vocabulary"]
        _, _, self._per_step, self._outputs, _ = native.summary()[-1]

    def _build_for(self, x: Sequences, y: Any) -> None:
        self.build(x.features)
        is_open = _steps.answers_each_step(self._layers) is None
        if is_open and _answers.is_per_step(y, x, self._outputs, self._classifies):
            self.build(x.features, per_step=True)

    def _read_examples(self, X: Any, y: Any, lengths: ArrayLike | None = None) -> Packed:
        return self._examples(Sequences.read(X, lengths, "X"), y)

    def _read_validation(self, data: tuple[Any, ...]) -> Packed:
        if not isinstance(data, tuple | list) or len(data) not in (2, 3):
            raise ValueError("validation_data must be (X, y) or (X, y, lengths)")
        try:
            return self._read_examples(*data)
        except ValueError as error:
            raise ValueError(f"in validation_data, {error}") from None

    def _examples(self, x: Sequences, y: Any, may_name_classes: bool = False) -> Packed:
        packed = x.pack(self._features, self._vocabulary)._replace(per_step=self._per_step)
        rows = _answers.rows_of_answers(y, x, self._per_step)
        if not self._classifies:
            return packed._replace(targets=_answers.as_targets(rows, self._outputs))
        classes = max(self._outputs, 2)
        if may_name_classes:
            self.classes = _answers.find_names(rows, classes)
        return packed._replace(labels=_answers.as_class_numbers(rows, classes, self.classes))

    def _predict_rows(self, X: Any, lengths: ArrayLike | None) -> tuple[Sequences, Floats]:
        native = self._built()
        x = Sequences.read(X, lengths, "X")
        return x, native.predict(x.pack(self._features, self._vocabulary), self._classifies)
