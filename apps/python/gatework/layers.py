"""The layers of a `gatework.Network`. Their settings are the keys of the same layers in recipes."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Layer:
    kind: ClassVar[str]


@dataclass(frozen=True)
class Embedding(Layer):
    """A vector for each of the tokens from 0 to below `vocabulary`. It comes first."""

    kind = "embedding"
    vocabulary: int
    width: int


@dataclass(frozen=True)
class Recurrent(Layer):
    """`all_steps` gives h at every step, and not only at the last. If it is None, the network sets
    it where a later layer or the answers need it.
    """

    hidden: int
    _: KW_ONLY
    bidirectional: bool = False
    all_steps: bool | None = None
    recurrent_dropout: float = 0


@dataclass(frozen=True)
class LSTM(Recurrent):
    kind = "lstm"
    _: KW_ONLY
    forget_bias: float = 1


@dataclass(frozen=True)
class GRU(Recurrent):
    kind = "gru"


@dataclass(frozen=True)
class RNN(Recurrent):
    kind = "rnn"


@dataclass(frozen=True)
class Dense(Layer):
    kind = "dense"
    units: int


@dataclass(frozen=True)
class Dropout(Layer):
    kind = "dropout"
    rate: float


@dataclass(frozen=True)
class LayerNorm(Layer):
    kind = "layer_norm"
    epsilon: float = 1e-5


@dataclass(frozen=True)
class ReLU(Layer):
    kind = "relu"


@dataclass(frozen=True)
class Sigmoid(Layer):
    kind = "sigmoid"


@dataclass(frozen=True)
class Tanh(Layer):
    kind = "tanh"


@dataclass(frozen=True)
class Mean(Layer):
    """Over each sequence's steps."""

    kind = "mean"


@dataclass(frozen=True)
class Maximum(Layer):
    """Over each sequence's steps."""

    kind = "maximum"
