"""An LSTM engine, and a text classifier built on it that judges style, not truth."""

from gatework._classifier import Classifier
from gatework._errors import NotFittedError
from gatework._lstm import LSTM
from gatework._native import Error
from gatework._native import version as __version__

__all__ = ["LSTM", "Classifier", "Error", "NotFittedError", "__version__"]
