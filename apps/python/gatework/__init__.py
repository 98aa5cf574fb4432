"""A recurrent engine, and a text classifier built on it that judges style, not truth."""

from gatework import layers
from gatework._classifier import Classifier
from gatework._errors import NotFittedError
from gatework._forecaster import Forecaster
from gatework._lstm import GRU, LSTM, RNN
from gatework._native import Error
from gatework._native import version as __version__
from gatework._network import Network
from gatework._stream import Stream

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "Classifier",
    "Error",
    "Forecaster",
    "Network",
    "NotFittedError",
    "Stream",
    "__version__",
    "layers",
]
