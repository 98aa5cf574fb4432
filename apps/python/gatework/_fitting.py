"""What `Network.fit` does before it trains."""

import math

import numpy as np

from gatework._sequences import Packed


def check_settings(settings: dict[str, float]) -> None:
    for name, value in settings.items():
        is_whole = name in ("epochs", "batch_size", "truncation", "patience")
        may_be_zero = name in ("weight_decay", "clip_norm", "truncation", "patience")
        kinds = (int, np.integer) if is_whole else (int, float, np.integer, np.floating)
        limit = 2**31 if is_whole else math.inf
        if not isinstance(value, kinds) or not 0 <= value < limit or not (value or may_be_zero):
            raise ValueError(
                f"{name} must be a {'whole ' * is_whole}number "
                f"{'of at least' if may_be_zero else 'above'} 0, not {value!r}"
            )


def hold_out(examples: Packed, fraction: float) -> tuple[Packed, Packed]:
    if not fraction:
        return examples, Packed()
    count = len(examples.offsets) - 1
    # Data is often sorted by class, and often by time.
    has_classes = len(examples.labels) > 0 and not examples.per_step
    groups = examples.labels if has_classes else np.zeros(count, np.int32)
    is_held = np.zeros(count, bool)
    if 0 < fraction < 1:
        for members in np.split(
            np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1]
        ):
            is_held[members[max(len(members) - round(fraction * len(members)), 1) :]] = True
    if not is_held.any():
        raise ValueError(f"a validation_fraction of {fraction} cannot divide {count} sequences")
    return examples.take(~is_held), examples.take(is_held)
