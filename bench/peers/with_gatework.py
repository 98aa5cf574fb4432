"""Runs gatework's programs. `train` and `predict` are timed as whole processes."""

import json
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workload import Floats, Workload, load_workload

PROGRAMS = Path(__file__).resolve().parents[2] / "build" / "bin"


@dataclass
class Run:
    seconds: float
    lines: list[Any]  # the JSON that it printed


def run(*arguments: str | Path, wrapper: Sequence[str] = ()) -> Run:
    command = [*wrapper, str(PROGRAMS / "gatework"), *map(str, arguments), "--json", "--quiet"]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return Run(seconds, [json.loads(line) for line in done.stdout.splitlines()])


def train_epoch(
    sources: dict[str, Path], model: Path, device: str, wrapper: Sequence[str] = ()
) -> Run:
    data = [f"{label}={path}" for label, path in sources.items()]
    flags = f"--recipe bilstm --epochs 1 --valid-fraction 0 --test-fraction 0 --device {device}"
    return run("train", *data, *flags.split(), "-o", model, wrapper=wrapper)


def training_megabytes(sources: dict[str, Path], model: Path) -> float:
    """The peak, by GNU time: a direct child would inherit this process's far larger one."""
    report = model.with_suffix(".memory")
    train_epoch(sources, model, "cpu", ["time", "--format=%M", f"--output={report}"])
    return int(report.read_text()) * 1024 / 1e6


def prepare(sources: dict[str, Path], model: Path, device: str) -> Workload:
    """Trains a model, and checks that the peers will get the same number of tokens."""
    tokens = train_epoch(sources, model, device).lines[0]["history"][0]["tokens"]
    workload = load_workload(model, sources)
    if tokens != workload.token_count:
        raise SystemExit(f"gatework has {tokens} tokens and the peers {workload.token_count}")
    print(f"{len(workload.texts):,} texts, {tokens:,} tokens")
    return workload


def probabilities(files: list[Path], device: str) -> Floats:
    """Of the second class. `files` are the model and then the data."""
    answers = run("predict", *files, "--device", device).lines
    return np.array([list(answer["probabilities"].values())[1] for answer in answers], np.float32)


def run_benchmark(program: str, *arguments: str | Path) -> list[dict[str, Any]]:
    """The results of a Google Benchmark program."""
    command = [str(part) for part in (PROGRAMS / program, "--benchmark_format=json", *arguments)]
    results: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["benchmarks"]
    return results
