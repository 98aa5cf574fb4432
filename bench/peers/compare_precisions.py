"""What `mixed` and `int8` do to accuracy, beside gatework's own fp32."""

import statistics
from pathlib import Path

import with_gatework
from race import Trial
from tables import read_tasks

RECIPES = ("default", "bilstm", "stacked-lstm")


def verdicts(model: Path, test: Path, precision: str) -> list[str]:
    answers = with_gatework.run("predict", model, test, f"--precision={precision}").lines
    return [answer["label"] for answer in answers]


def compare_seeds(recipe: str, train: Path, test: Path, seeds: int) -> str:
    """The mean test accuracy and its deviation over seeds, and the verdicts that int8 changes."""
    model = train.with_name("model")
    summaries = []
    changed = total = 0
    for precision in ("fp32", "mixed"):
        scores = []
        for seed in range(1, seeds + 1):
            flags = [f"--recipe={recipe}", f"--precision={precision}", f"--seed={seed}"]
            model.unlink(missing_ok=True)
            [result] = with_gatework.run(
                "train", train, f"--test={test}", *flags, "-o", model
            ).lines
            scores.append(100 * result["test"]["accuracy"])
            if precision == "mixed":
                exact, rounded = (verdicts(model, test, each) for each in ("fp32", "int8"))
                changed += sum(one != other for one, other in zip(exact, rounded, strict=True))
                total += len(exact)
        summaries.append(
            f"{precision} {statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f}"
        )
    return f"{', '.join(summaries)}; int8 changes {changed} of {total:,} verdicts"


def precisions(trial: Trial) -> None:
    train, test = trial.folder / "train.csv", trial.folder / "test.csv"
    for recipe in RECIPES:
        for task in read_tasks(trial.data):
            task.train.to_csv(train, index=False)
            task.test.to_csv(test, index=False)
            seeds = 3 if task.name.startswith("isot") else 10
            found = compare_seeds(recipe, train, test, seeds)
            print(f"{recipe} on {task.name}, {seeds} seeds: {found}", flush=True)
