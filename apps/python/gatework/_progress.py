"""What `Network.fit` prints and remembers as it goes."""

import sys

_BAR_WIDTH = 20
_NAMES = ("loss", "accuracy", "validation_loss", "validation_accuracy")


class Progress:
    """A line for each epoch, and on a terminal a bar while it runs."""

    def __init__(self, epochs: int, has_accuracy: bool, verbose: bool) -> None:
        self.history: dict[str, list[float]] = {}
        self._epochs = epochs
        self._has_accuracy = has_accuracy
        self._verbose = verbose
        self._has_bar = verbose and sys.stderr.isatty()

    def show(self, epoch: int, done: float, seconds: float, scores: list[float]) -> None:
        if self._has_bar:
            bar = "#" * round(done * _BAR_WIDTH)
            self._print(f"epoch {epoch}/{self._epochs}  [{bar:{_BAR_WIDTH}}]  loss {scores[0]:.4g}")

    def end_epoch(self, epoch: int, done: float, seconds: float, scores: list[float]) -> None:
        named = {
            name: score
            for name, score in zip(_NAMES, scores, strict=False)
            if self._has_accuracy or "accuracy" not in name
        }
        for name, value in (named | {"seconds": seconds}).items():
            self.history.setdefault(name, []).append(value)
        if self._verbose:
            parts = [
                f"{name.replace('_', ' ')} {score:{'.2%' if 'accuracy' in name else '.4g'}}"
                for name, score in named.items()
            ]
            self._print(f"epoch {epoch}/{self._epochs}  {'  '.join(parts)}  {seconds:.2f} s\n")

    def finish(self, kept_epoch: int) -> None:
        if self._verbose and kept_epoch < len(self.history["loss"]):
            self._print(f"keeping epoch {kept_epoch}, which has the least validation loss\n")

    def _print(self, text: str) -> None:
        print("\r\x1b[K" * self._has_bar + text, end="", file=sys.stderr, flush=True)
