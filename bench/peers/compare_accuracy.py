"""Test accuracy on fixed splits, beside an n-gram SVM and fastText."""

import re
import statistics
from collections import defaultdict
from pathlib import Path

import fasttext
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import with_gatework
from race import Trial
from tables import Task, read_tasks

TOKEN = r"\w+|[^\w\s]"
SEEDS = (1, 2, 3)


def score_gatework(task: Task, folder: Path) -> str:
    task.train.to_csv(folder / "train.csv", index=False)
    task.test.to_csv(folder / "test.csv", index=False)
    recipes = "--recipes=default,tfidf-svm,blend"
    command = ["compare", f"{folder}/train.csv", f"--test={folder}/test.csv", recipes]
    scores = defaultdict(list)
    for seed in SEEDS:
        for result in with_gatework.run(*command, f"--seed={seed}").lines[0]["results"][1:]:
            scores[result["name"]].append(100 * result["accuracy"])
    return ", ".join(
        f"{name} {statistics.mean(own):.2f} ({min(own):.2f} to {max(own):.2f})"
        for name, own in scores.items()
    )


def score_svm(task: Task) -> float:
    words = TfidfVectorizer(
        lowercase=False, token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True
    )
    model = make_pipeline(words, LinearSVC()).fit(task.train["text"], task.train["label"])
    return 100 * float(model.score(task.test["text"], task.test["label"]))


def score_fasttext(task: Task, folder: Path) -> float:
    for name, rows in [("train", task.train.sample(frac=1, random_state=1)), ("test", task.test)]:
        with (folder / name).open("w", encoding="utf-8") as file:
            for text, label in zip(rows["text"], rows["label"], strict=True):
                print(f"__label__{label}", *re.findall(TOKEN, text), file=file)
    epochs = 5 if task.name == "liar" else 25
    model = fasttext.train_supervised(
        str(folder / "train"), wordNgrams=2, epoch=epochs, lr=0.5, thread=1, verbose=0
    )
    return 100 * float(model.test(str(folder / "test"))[1])


def accuracy(trial: Trial) -> None:
    for task in read_tasks(trial.data):
        print(
            f"{task.name}, {len(task.test):,} test rows: "
            f"{score_gatework(task, trial.folder)}, "
            f"SVM {score_svm(task):.2f}, fastText {score_fasttext(task, trial.folder):.2f}",
            flush=True,
        )
