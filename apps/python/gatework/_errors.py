"""Errors and warnings that are also scikit-learn's, where that is installed."""

import importlib
from types import ModuleType


class NotFittedError(ValueError, AttributeError):
    """A classifier or a network was used before `fit`."""


def _sklearn() -> ModuleType | None:
    """Imported only at need, because that takes a second."""
    try:
        return importlib.import_module("gatework._sklearn")
    except ImportError:
        return None


def not_fitted(message: str) -> NotFittedError:
    module = _sklearn()
    kind: type[NotFittedError] = module.NotFittedError if module else NotFittedError
    return kind(message)


def conversion_warning() -> type[Warning]:
    module = _sklearn()
    kind: type[Warning] = module.DataConversionWarning if module else UserWarning
    return kind
