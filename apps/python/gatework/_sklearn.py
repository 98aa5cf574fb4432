"""What can be imported only where scikit-learn is installed."""

from sklearn import exceptions
from sklearn.exceptions import DataConversionWarning

from gatework import _errors

__all__ = ["DataConversionWarning", "NotFittedError"]


class NotFittedError(_errors.NotFittedError, exceptions.NotFittedError):  # type: ignore[misc]
    """Is caught by either name."""
