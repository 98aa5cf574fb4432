"""Runs gatework beside its peers on the CPU, and prints the ratios."""

import argparse
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import with_gatework
import with_pytorch
from race import Trial
from workload import isot_sources

# Each is a function of compare_SUBJECT.py, which is imported only if it is wanted.
SUBJECTS = {
    "networks": ["layer", "predict", "bilstm", "stacked", "default", "average"],
    "shapes": ["shapes"],
    "cells": ["cells", "fit"],
    "tasks": ["forecast", "sequences", "language", "generate", "growth", "forecasts"],
    "streams": ["stream"],
    "reading": ["read", "explore", "vectors"],
    "classic": ["tfidf", "learners"],
    "encoders": ["pieces", "encoders", "heads"],
    "serving": ["serve"],
    "python": ["python"],
    "inputs": ["few", "titles", "posts", "spanish", "tenfold"],
    "scaling": ["large", "ranks", "crowded", "profiler", "steps"],
    "accuracy": ["accuracy"],
    "precisions": ["precisions"],
}
SUBJECT_OF = {name: subject for subject, names in SUBJECTS.items() for name in names}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/performance.md says")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=SUBJECT_OF, default=list(SUBJECT_OF))
    options = parser.parse_args()

    machine = with_gatework.run("info").lines[0]
    with_pytorch.configure(machine["threads"])
    print(f"{machine['cpu']}, {machine['instruction_set']}, {machine['threads']} threads")
    peers = Path(__file__).with_name("requirements.txt").read_text().split()
    print(", ".join(f"{name} {version(name)}" for name in peers), flush=True)
    data = options.data.resolve()
    for name in options.only:
        comparison = getattr(import_module(f"compare_{SUBJECT_OF[name]}"), name)
        with tempfile.TemporaryDirectory() as folder:
            isot = isot_sources(data / "isot")
            comparison(Trial(data, isot, Path(folder), machine["threads"], options.rounds))


if __name__ == "__main__":
    main()
