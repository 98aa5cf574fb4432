"""What the peers work on: a model's weights, and the data as that model's tokens."""

import csv
import json
import re
import string
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


@dataclass
class Batch:
    rows: Integers
    tokens: Integers  # [longest x rows], padded with zeros
    lengths: Integers
    labels: Floats


@dataclass
class Workload:
    weights: dict[str, Floats]
    texts: list[Integers]
    labels: Floats

    @property
    def token_count(self) -> int:
        return sum(len(text) for text in self.texts)

    def batch(self, rows: Integers) -> Batch:
        lengths = np.array([len(self.texts[row]) for row in rows])
        tokens = np.zeros((max(lengths.max(), 1), len(rows)), np.int64)
        for column, row in enumerate(rows):
            tokens[: lengths[column], column] = self.texts[row]
        return Batch(rows, tokens, lengths, self.labels[rows])

    def sorted_batches(self, size: int) -> list[Batch]:
        """Texts of nearly one length together, which all but removes the cost of padding."""
        order = np.argsort([len(text) for text in self.texts], kind="stable")
        return [self.batch(order[first : first + size]) for first in range(0, len(order), size)]

    def single_articles(self) -> list[Batch]:
        """The rows that article_bench takes."""
        return [self.batch(np.array([row])) for row in range(0, len(self.texts), 7)]


def isot_sources(folder: Path) -> list[str]:
    return [f"fake={folder / 'Fake.csv'}", f"real={folder / 'True.csv'}"]


def read_rows(sources: list[str]) -> Iterator[dict[str, str]]:
    """Each source is a CSV file with a `label` column, or LABEL=FILE."""
    csv.field_size_limit(1 << 26)
    for source in sources:
        label, _, path = source.rpartition("=")
        with open(path, newline="", encoding="utf-8") as lines:
            yield from ({"label": label} | row for row in csv.DictReader(lines))


def find_tokens(text: str, kind: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).lower()
    if kind == "letters":
        return list(regex.findall(r"\p{L}[\p{L}\p{M}]*", text))

    def rewrite(match: re.Match[str]) -> str:
        if match[0] in "\u200b\ufeff":
            return " "
        is_symbol = unicodedata.category(match[0])[0] == "S" and match[0] not in string.punctuation
        return match[0] if is_symbol and kind == "unpunctuated" else ""

    return re.sub(r"[^\w\s]|_", rewrite, text).split()


def load_workloads(model: Path, sources: list[str]) -> list[Workload]:
    """One for each of the model's vocabularies."""
    with safe_open(model, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        rules = tomllib.loads(file.metadata()["recipe"])["text"]
        data = json.loads(file.metadata()["data"])
    stop_words = set(tensors["stop_words"].tobytes().decode().split("\n"))
    rows = list(read_rows(sources))
    labels = np.array([data["classes"].index(row["label"]) for row in rows], np.float32)

    def encode(vocabulary: str, columns: list[str]) -> Workload:
        words = tensors[vocabulary].tobytes().decode().split("\n")
        ids = {word: at for at, word in enumerate(words)}
        unknown = ids.get("unknown word")
        texts = []
        for row in rows:
            tokens = find_tokens(" ".join(row[column] for column in columns), rules["tokens"])
            found = (ids.get(token, unknown) for token in tokens if token not in stop_words)
            kept = [number for number in found if number is not None]
            texts.append(np.array(kept[: rules["max_tokens"]], np.int64))
        return Workload(tensors, texts, labels)

    if "vocabulary2" not in tensors:
        return [encode("vocabulary1", data["text_columns"])]
    return [encode(f"vocabulary{n}", [column]) for n, column in enumerate(data["text_columns"], 1)]


Predictor = Callable[[Batch], Floats]


def check_agreement(name: str, predictor: Predictor, batches: list[Batch], ours: Floats) -> None:
    errors = np.concatenate([(predictor(b) - ours[b.rows])[b.lengths > 0] for b in batches])
    worst = np.abs(errors).max()
    if not worst < 1e-4:
        raise SystemExit(f"{name} and gatework differ by {worst} in a probability")
    print(f"{name} agrees with gatework to {worst:.1e} on {len(errors)} texts")


def report_verdicts(name: str, found: Floats, exact: Floats) -> None:
    changed = np.count_nonzero((found > 0.5) != (exact > 0.5))
    print(f"{name} changes {changed} of {len(exact):,} verdicts")
