"""Times gatework and its peers in turns.

The peers are tried in several set-ups. The best two and gatework then run in rounds; a round's
ratio is against the faster of the two, and the median is reported.
"""

import statistics
import sys
from collections.abc import Callable

Timer = Callable[[], float]


def race(title: str, ours: Timer, peers: dict[str, Timer], rounds: int) -> None:
    trials = {}
    for name, timer in peers.items():
        trials[name] = timer()
        print(f"  trying {name}: {trials[name]:.4g}", file=sys.stderr)
    finalists = sorted(trials, key=trials.__getitem__)[:2]
    turns = [(ours(), *min((peers[name](), name) for name in finalists)) for _ in range(rounds)]
    own_times, their_times, winners = zip(*turns, strict=True)
    ratios = [theirs / own for own, theirs, _ in turns]
    print(
        f"{title}: gatework {statistics.median(own_times):.3g}, "
        f"{statistics.mode(winners)} {statistics.median(their_times):.3g}: "
        f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )
