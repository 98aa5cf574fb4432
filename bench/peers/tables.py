"""The public data sets as pandas tables."""

import csv
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


def read_sources(sources: list[str]) -> pd.DataFrame:
    """Each source is a CSV file with a `label` column, or LABEL=FILE. Adds the column `joined`."""
    tables = []
    for label, _, path in (source.rpartition("=") for source in sources):
        table = pd.read_csv(path, keep_default_na=False)
        tables.append(table.assign(label=label) if label else table)
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(
        joined=rows["title"] + " " + rows["text"] if "title" in rows else rows["text"]
    )


@dataclass
class Task:
    name: str
    train: pd.DataFrame  # with the columns text and label
    test: pd.DataFrame


def read_tasks(data: Path) -> list[Task]:
    def table(name: str, columns: list[str], label: str = "label") -> pd.DataFrame:
        rows = pd.read_csv(data / name, keep_default_na=False)
        return pd.DataFrame({"text": rows[columns].agg(" ".join, axis=1), "label": rows[label]})

    def liar(name: str) -> pd.DataFrame:
        rows = pd.read_csv(data / "liar" / name, sep="\t", header=None, quoting=csv.QUOTE_NONE)
        is_fake = rows[1].isin(["pants-fire", "false", "barely-true"])
        return pd.DataFrame({"text": rows[2], "label": is_fake.map({True: "fake", False: "real"})})

    tasks = [
        Task(name, *(table(f"{name}/{part}.{ending}", [column]) for part in ("train", "test")))
        for name, ending, column in [
            ("isot-titles", "csv", "text"),
            ("isot-articles", "csv.gz", "text"),
            ("constraint", "csv", "tweet"),
        ]
    ]
    spanish = (
        table(f"spanish/{part}.csv", ["Headline", "Text"], "Category")
        for part in ("train", "development")
    )
    return [*tasks, Task("liar", liar("train.tsv"), liar("test.tsv")), Task("spanish", *spanish)]
