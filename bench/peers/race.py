"""Times gatework and its peers in turns.

The peers are tried in several set-ups. The best two and gatework then run in rounds; a round's
ratio is against the faster of the two, and the median is reported.
"""

import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

Timer = Callable[[], float]


@dataclass
class Trial:
    """What every comparison is given."""

    data: Path
    isot: list[str]  # as gatework's arguments
    folder: Path  # for scratch files
    threads: int
    rounds: int


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def after_a_pause(timer: Timer) -> float:
    """The last contender's threads spin for a while before they sleep, and would slow this one."""
    time.sleep(0.25)
    return timer()


def race(
    title: str, ours: Timer | Mapping[str, Timer], peers: Mapping[str, Timer], rounds: int
) -> None:
    """`ours` may name several interfaces, each of which gets a line."""
    interfaces = ours if isinstance(ours, Mapping) else {"gatework": ours}
    trials = dict.fromkeys(peers, 0.0)
    for name, timer in peers.items() if len(peers) > 2 else ():
        trials[name] = after_a_pause(timer)
        print(f"  trying {name}: {trials[name]:.4g}", file=sys.stderr)
    finalists = sorted(trials, key=trials.__getitem__)[:2]
    turns = [
        (
            [after_a_pause(own) for own in interfaces.values()],
            *min((after_a_pause(peers[name]), name) for name in finalists),
        )
        for _ in range(rounds)
    ]
    own_times, their_times, winners = zip(*turns, strict=True)
    for name, times in zip(interfaces, zip(*own_times, strict=True), strict=True):
        ratios = [theirs / own for own, theirs in zip(times, their_times, strict=True)]
        print(
            f"{title}: {name} {statistics.median(times):.3g}, "
            f"{statistics.mode(winners)} {statistics.median(their_times):.3g}: "
            f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )
