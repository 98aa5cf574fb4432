"""Times gatework and its peers in turns.

The peers are tried in several set-ups. The best two and gatework then run in rounds; a round's
ratio is against the faster of the two, and the median is reported.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping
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


def fastest_first(peers: Mapping[str, Timer]) -> list[str]:
    trials = dict.fromkeys(peers, 0.0)
    for name, timer in peers.items() if len(peers) > 2 else ():
        trials[name] = after_a_pause(timer)
        print(f"  trying {name}: {trials[name]:.4g}", file=sys.stderr)
    return sorted(trials, key=trials.__getitem__)


def take_turns(timers: Mapping[str, Timer], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            times[name].append(after_a_pause(timer))
    return times


def report(title: str, name: str, rivals: Iterable[str], times: dict[str, list[float]]) -> None:
    best = [min((times[rival][at], rival) for rival in rivals) for at in range(len(times[name]))]
    their_times, winners = zip(*best, strict=True)
    ratios = [theirs / own for own, theirs in zip(times[name], their_times, strict=True)]
    print(
        f"{title}: {name} {statistics.median(times[name]):.3g}, "
        f"{statistics.mode(winners)} {statistics.median(their_times):.3g}: "
        f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


def race(
    title: str,
    ours: Timer | Mapping[str, Timer],
    peers: Mapping[str, Timer],
    rounds: int,
    ours_in_fp32: Timer | None = None,
) -> None:
    """`ours` may name several interfaces, each of which gets a line.

    `ours_in_fp32` gets one too, beside the fastest of the peers that have "fp32" in their names.
    """
    interfaces = dict(ours) if isinstance(ours, Mapping) else {"gatework": ours}
    ranking = fastest_first(peers)
    rivals = {name: ranking[:2] for name in interfaces}
    if ours_in_fp32:
        interfaces["gatework in fp32"] = ours_in_fp32
        rivals["gatework in fp32"] = [name for name in ranking if "fp32" in name][:1]
    finalists = {name: peers[name] for names in rivals.values() for name in names}
    times = take_turns(interfaces | finalists, rounds)
    for name in interfaces:
        report(title, name, rivals[name], times)
