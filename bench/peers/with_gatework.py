"""Runs gatework's programs. `train` and `predict` are timed as whole processes."""

import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workload import Floats, Workload, load_workloads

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


def megabytes(*arguments: str | Path) -> float:
    """The peak, by GNU time: a direct child would inherit this process's far larger one."""
    with tempfile.NamedTemporaryFile() as report:
        run(*arguments, wrapper=["time", "--format=%M", f"--output={report.name}"])
        return int(report.read()) * 1024 / 1e6


@dataclass
class Training:
    """On all the rows, so that the peers get the same tokens."""

    sources: list[str]
    model: Path
    flags: Sequence[str] = ("--recipe=bilstm", "--epochs=1")
    device: str = "cpu"

    @property
    def arguments(self) -> list[str | Path]:
        whole = ["--valid-fraction=0", "--test-fraction=0", f"--device={self.device}"]
        return ["train", *self.sources, *self.flags, *whole, "-o", self.model]

    def process_seconds(self, *flags: str) -> float:
        return run(*self.arguments, *flags).seconds

    def loop_seconds(self) -> float:
        return sum(float(epoch["seconds"]) for epoch in run(*self.arguments).lines[0]["history"])

    def prepare(self, done: Run | None = None) -> list[Workload]:
        """Trains the model unless that is done, and checks that the peers get as many tokens."""
        tokens = (done or run(*self.arguments)).lines[0]["history"][0]["tokens"]
        workloads = load_workloads(self.model, self.sources)
        theirs = sum(workload.token_count for workload in workloads)
        if tokens != theirs:
            raise SystemExit(f"gatework has {tokens} tokens and the peers {theirs}")
        print(f"{len(workloads[0].texts):,} texts, {tokens:,} tokens")
        return workloads

    def predict(self, precision: str) -> Run:
        flags = [f"--device={self.device}", f"--precision={precision}"]
        return run("predict", self.model, *self.sources, *flags)

    def prediction_seconds(self, precision: str = "fp32") -> float:
        return self.predict(precision).seconds

    def probabilities(self, precision: str = "fp32") -> Floats:
        """Of the second class."""
        answers = self.predict(precision).lines
        return np.array([list(each["probabilities"].values())[1] for each in answers], np.float32)


def run_benchmark(program: str, *arguments: str | Path) -> list[dict[str, Any]]:
    """The results of a Google Benchmark program."""
    command = [str(part) for part in (PROGRAMS / program, "--benchmark_format=json", *arguments)]
    results: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["benchmarks"]
    return results
