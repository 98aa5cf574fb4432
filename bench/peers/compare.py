"""Runs gatework beside its peers on the CPU, and prints the ratios."""

import argparse
import tempfile
from importlib.metadata import version
from pathlib import Path

import with_gatework
import with_pytorch
from compare_accuracy import accuracy
from compare_networks import average, bilstm, layer, predict, stacked, titles
from compare_reading import explore, read, vectors
from race import Trial
from workload import isot_sources

COMPARISONS = {
    each.__name__: each
    for each in (layer, predict, bilstm, titles, stacked, average, read, explore, vectors, accuracy)
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/performance.md says")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    options = parser.parse_args()

    machine = with_gatework.run("info").lines[0]
    with_pytorch.configure(machine["threads"])
    print(f"{machine['cpu']}, {machine['instruction_set']}, {machine['threads']} threads")
    peers = Path(__file__).with_name("requirements.txt").read_text().split()
    print(", ".join(f"{name} {version(name)}" for name in peers), flush=True)
    isot = isot_sources(options.data / "isot")
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            COMPARISONS[name](
                Trial(options.data, isot, Path(folder), machine["threads"], options.rounds)
            )


if __name__ == "__main__":
    main()
