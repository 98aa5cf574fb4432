"""What the peers work on: a `bilstm` model's weights, and the data as that model's tokens."""

import csv
import json
import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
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


def load_workload(model: Path, sources: dict[str, Path]) -> Workload:
    """`sources` maps each label to a CSV file with the columns that the model reads."""
    with safe_open(model, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        rules = tomllib.loads(file.metadata()["recipe"])["text"]
        data = json.loads(file.metadata()["data"])
    ids = {word: at for at, word in enumerate(tensors["vocabulary"].tobytes().decode().split("\n"))}

    csv.field_size_limit(1 << 26)
    texts, labels = [], []
    for label, path in sources.items():
        with path.open(newline="", encoding="utf-8") as lines:
            for row in csv.DictReader(lines):
                text = unicodedata.normalize("NFC", " ".join(row[c] for c in data["text_columns"]))
                words = re.findall(r"[^\W\d_]+", text.lower())
                known = [ids[word] for word in words if word in ids]
                texts.append(np.array(known[: rules["max_tokens"]], np.int64))
                labels.append(data["classes"].index(label))
    return Workload(tensors, texts, np.array(labels, np.float32))


Predictor = Callable[[Batch], Floats]


def check_agreement(name: str, predictor: Predictor, batches: list[Batch], ours: Floats) -> None:
    errors = np.concatenate([(predictor(b) - ours[b.rows])[b.lengths > 0] for b in batches])
    worst = np.abs(errors).max()
    if not worst < 1e-4:
        raise SystemExit(f"{name} and gatework differ by {worst} in a probability")
    print(f"{name} agrees with gatework to {worst:.1e} on {len(errors)} texts")
