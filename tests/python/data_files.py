"""A small table, and checks that a file is read as that table by every command."""

import functools
import re
import shlex
import tempfile
from pathlib import Path

import pandas as pd

from support import ROWS, run, run_json

TABLE = pd.DataFrame(ROWS[:12])
LABELS = TABLE["label"].value_counts().to_dict()


def explore(*arguments):
    return run_json("explore", *arguments)[0]


def refusal(*arguments):
    return run("explore", *arguments, status=1).stderr


def warnings_of(*command):
    return run(*command, "--quiet").stderr


def advice_in(message, pattern):
    """The words of a message that match the pattern, as a shell would split them."""
    return shlex.split(re.search(pattern, message).group())


def scores(model, *arguments):
    return [answer["probabilities"]["fake"] for answer in run_json("predict", model, *arguments)]


@functools.cache
def clean_results(model):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        TABLE.to_csv(path, index=False)
        return explore(path)["tokens"], scores(model, path), run_json("eval", model, path)[0]


def check_is_the_table(model, *arguments, label_flags=(), in_order=True):
    model = model("tfidf-svm")
    tokens, expected, evaluation = clean_results(model)
    found = explore(*arguments, *label_flags)
    assert (found["labels"], found["tokens"], found["rows"]["skipped"]) == (LABELS, tokens, 0)
    order = list if in_order else sorted
    assert order(scores(model, *arguments)) == order(expected)
    [scored] = run_json("eval", model, *arguments, *label_flags)
    assert scored["confusion"] == evaluation["confusion"]
