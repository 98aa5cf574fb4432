"""gatework against itself: on large files, on several ranks, crowded, and under its profiler."""

import csv
import json
import random
import re
import subprocess
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

import with_gatework
from race import Trial, race
from with_gatework import Training
from workload import read_rows


def write_large(trial: Trial, path: Path, size: int) -> None:
    """ISOT again and again. Each copy of an article has new words, as many as Heaps' law asks."""
    rows = list(read_rows(trial.isot))
    chance = random.Random(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["title", "text", "label"])
        written = 0
        while written < size:
            row = chance.choice(rows)
            words = 30 * (written / 6 + 1e6) ** 0.6
            fresh = " ".join(f"w{chance.randrange(int(words)):x}" for _ in range(12))
            written += writer.writerow([row["title"], f"{fresh} {row['text']}", row["label"]])


def watch(*arguments: str | Path) -> tuple[float, float]:
    """Seconds, and the most anonymous memory in MB: all but what is mapped from files."""
    start = time.perf_counter()
    heap = 0
    command = [with_gatework.PROGRAMS / "gatework", *arguments, "--quiet"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            heap = max([heap, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.01)
    if process.returncode != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, heap * 1024 / 1e6


def large(trial: Trial) -> None:
    path = trial.folder / "large.csv"
    training = Training([str(path)], trial.folder / "model", ["--recipe=average", "--epochs=1"])
    for size in (200_000_000, 2_000_000_000):
        write_large(trial, path, size)
        for arguments in (training.arguments, ["predict", training.model, path], ["explore", path]):
            seconds, heap = watch(*arguments)
            print(
                f"{arguments[0]} on {size / 1e9} GB: {seconds:.1f} s, "
                f"{1e9 * seconds / size:.1f} ns a byte, {heap:.0f} MB of heap",
                flush=True,
            )


def calculate_cluster(training: Training) -> None:
    """Each node is this machine with 64 texts a step. Nothing overlaps, and latency is ignored."""
    link, memory = 1.25e9, 5e9  # bytes a second: 10 Gb/s, and adding the rows that arrive
    [work] = training.prepare()
    batches = np.array_split(
        np.random.default_rng(1).permutation(len(work.texts)), len(work.texts) // 64
    )
    step = training.loop_seconds() / len(batches)
    rows = np.mean([len(set(np.concatenate([work.texts[at] for at in b]))) for b in batches])
    sparse = rows * (work.weights["embedding1.table"][0].nbytes + 4)
    dense = sum(w.nbytes for name, w in work.weights.items() if name.startswith(("lstm", "dense")))
    print(f"a step: {1e3 * step:.0f} ms, {dense / 1e6:.2f} MB dense, {sparse / 1e6:.2f} MB of rows")
    for nodes in (8, 64):
        sent = 2 * dense * (nodes - 1) / nodes + sparse * (nodes - 1)
        exchange = sent / link + sparse * nodes / memory
        efficiency = step / (step + exchange)
        print(f"  calculated for {nodes} nodes: {1e3 * exchange:.0f} ms more, {efficiency:.0%}")


def ranks(trial: Trial) -> None:
    training = Training(
        trial.isot, trial.folder / "model", ["--recipe=bilstm", "--epochs=1", "--threads=1"]
    )
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
    race(
        "bilstm on two ranks of one thread, whole process, seconds",
        lambda: with_gatework.run(*training.arguments, wrapper=mpirun).seconds,
        {"one rank": training.process_seconds},
        trial.rounds,
    )
    calculate_cluster(Training(trial.isot, training.model))


def crowded(trial: Trial) -> None:
    def epoch(*flags: str) -> float:
        short = ["--recipe=bilstm", "--epochs=1", "--set=text.max_tokens=30", *flags]
        return Training(trial.isot, trial.folder / "model", short).loop_seconds()

    def beside_a_busy_process() -> float:
        with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
            try:
                return epoch()
            finally:
                busy.kill()

    many = partial(epoch, f"--threads={4 * trial.threads}")
    race("four threads a core, seconds", many, {"one": epoch}, trial.rounds)
    race("beside a busy process, seconds", beside_a_busy_process, {"alone": epoch}, trial.rounds)


def profiler(trial: Trial) -> None:
    for result in with_gatework.run_benchmark("profile_bench"):
        print(result["name"], json.dumps({key: result.get(key) for key in ("ratio", "real_time")}))


def steps(trial: Trial) -> None:
    """From `stepwise` to `fused`, taking one more part from the other's profile at each step."""
    plain = trial.folder / "plain.toml"
    recipe = subprocess.check_output(
        [with_gatework.PROGRAMS / "gatework", "recipes", "bilstm"], text=True
    )
    # Dropout at each position, even at a rate of 0, gives each position its own projection.
    plain.write_text(
        recipe.replace('kind = "lstm"', 'kind = "dropout"\nrate = 0\n[[layers]]\nkind = "lstm"')
    )

    def profile(recipe: str | Path, kernels: str) -> dict[str, float]:
        flags = [f"--recipe={recipe}", f"--kernels={kernels}", "--tokens=300000", "--device=cpu"]
        flags.append("--precision=fp32")
        [result] = with_gatework.run("profile", *trial.isot, *flags).lines[0]["results"]
        parts: dict[str, float] = defaultdict(float)
        for phase in result["phases"]:
            parts[phase["phase"].split(",")[0]] += 1e6 * phase["seconds"] / result["tokens"]
        share = sum(phase["seconds"] for phase in result["phases"]) / result["seconds"]
        print(f"  {kernels}: its rows have {share:.2%} of the time")
        return parts

    by_position = sum(profile(plain, "stepwise").values())
    print(f"stepwise, by position: {by_position:.2f} microseconds a token")
    parts, fused = profile("bilstm", "stepwise"), profile("bilstm", "fused")
    for title, names in {
        "by distinct token": [],
        "fused projections": ["input projection", "input gradient"],
        "fused weight gradients": ["weight gradients"],
        "fused recurrence": ["recurrence"],
        "fused BPTT, and the rest": [*fused],
    }.items():
        parts |= {name: fused[name] for name in names}
        print(f"then {title}: {sum(parts.values()):.2f}")
