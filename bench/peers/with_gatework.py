"""Runs gatework's programs. `train` and `predict` are timed as whole processes."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).resolve().parents[2] / "build" / "bin"


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    lines: list[Any]  # the JSON that it printed


def run(*arguments: str | Path) -> Run:
    # Measured by GNU time, because a child of this process inherits its far larger peak.
    command = ["time", "--format=%M", PROGRAMS / "gatework", *arguments, "--json", "--quiet"]
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    kibibytes = int(done.stderr.splitlines()[-1])
    return Run(seconds, kibibytes * 1024 / 1e6, [json.loads(x) for x in done.stdout.splitlines()])


def train_epoch(sources: dict[str, Path], model: Path) -> Run:
    data = [f"{label}={path}" for label, path in sources.items()]
    everything = ["--valid-fraction", "0", "--test-fraction", "0"]
    return run("train", *data, "--recipe", "bilstm", "--epochs", "1", *everything, "-o", model)


def run_benchmark(program: str, *arguments: str | Path) -> list[dict[str, Any]]:
    """The results of a Google Benchmark program."""
    command = [str(part) for part in (PROGRAMS / program, "--benchmark_format=json", *arguments)]
    results: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["benchmarks"]
    return results
