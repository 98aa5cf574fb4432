"""Reading tables and word vectors, and `explore`, beside pandas, scikit-learn and gensim."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import with_gatework
import with_pandas
from race import Trial, race, seconds_of
from workload import read_rows


def write_table(trial: Trial, copies: int) -> Path:
    path = trial.folder / f"isot{copies}.csv"
    rows = list(read_rows(trial.isot))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows * copies)
    return path


def write_vectors(path: Path, words: list[str]) -> None:
    """100 random numbers for each word, spelled as in GloVe's files."""
    random = np.random.default_rng(1)
    numbers = np.array([f"{value:.5g}" for value in random.normal(0, 0.5, 100_000)], object)
    with path.open("w", encoding="utf-8") as file:
        for word in words:
            print(word, " ".join(numbers[random.integers(len(numbers), size=100)]), file=file)


def race_reading(kind: str, path: Path, name: str, count: Callable[[], int], rounds: int) -> None:
    """Both must find as many tokens or numbers, to within 1%."""
    expected = with_gatework.run_benchmark("reading_bench", kind, path)[0]["count"]

    def checked() -> None:
        if abs((found := count()) / expected - 1) > 0.01:
            raise SystemExit(f"{name} finds {found} in {path}, and gatework {expected}")

    race(
        f"reading {kind} of {path.stat().st_size / 1e6:.0f} MB, seconds",
        lambda: float(with_gatework.run_benchmark("reading_bench", kind, path)[0]["real_time"]),
        {name: lambda: seconds_of(checked)},
        rounds,
    )


def read(trial: Trial) -> None:
    for copies in (1, 10):
        path = write_table(trial, copies)
        count = partial(with_pandas.count_tokens, path)
        race_reading("table", path, "pandas and scikit-learn", count, trial.rounds)
        seconds = with_gatework.run("explore", path).seconds
        print(
            f"explore takes {seconds:.2f} s and {with_gatework.megabytes('explore', path):.0f} MB"
        )


def explore(trial: Trial) -> None:
    race_exploring(trial, write_table(trial, 1))


def race_exploring(trial: Trial, path: Path) -> None:
    race(
        "explore, with its page, seconds",
        lambda: with_gatework.run("explore", path, "-o", trial.folder / "page.html").seconds,
        {
            "pandas, scikit-learn and wordcloud": lambda: seconds_of(
                lambda: with_pandas.explore(path)
            )
        },
        trial.rounds,
    )


def vectors(trial: Trial) -> None:
    path = trial.folder / "vectors.txt"
    write_vectors(path, [f"word{number}" for number in range(400_000)])
    # With a header, which spares gensim a pass to count the lines.
    path.write_bytes(b"400000 100\n" + path.read_bytes())
    race_reading(
        "vectors",
        path,
        "gensim",
        lambda: KeyedVectors.load_word2vec_format(path).vectors.size,
        trial.rounds,
    )
