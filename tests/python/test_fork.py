"""Each case has a process of its own, so that a hang fails one test and ends."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gatework
from support import SAMPLE

SCRIPT = """
import csv, os, signal, sys, threading
import numpy as np
import gatework

rows = list(csv.DictReader(open(sys.argv[2], encoding="utf-8")))[:60]
texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
model = gatework.Classifier.load(sys.argv[1], device="cpu", threads=2)
lstm = gatework.LSTM(16, 32, device="cpu", threads=2)

def fit():
    fresh = gatework.Classifier("average", epochs=1, device="cpu", threads=2)
    return fresh.fit(texts, labels).predict_proba(texts)

work = {
    "predict": lambda: model.predict_proba(texts),
    "fit": fit,
    "lstm": lambda: lstm(np.ones((32, 50, 16))),
}[sys.argv[3]]
expected = work()
done = threading.Event()

def keep_busy():
    while not done.is_set():
        work()

beside = threading.Thread(target=keep_busy if sys.argv[4] == "busy" else None)
beside.start()
try:
    for _ in range(3):
        child = os.fork()
        if child == 0:
            signal.alarm(30)
            os._exit(0 if np.array_equal(work(), expected) else 1)
        assert os.waitpid(child, 0)[1] == 0
        assert np.array_equal(work(), expected)
finally:
    done.set()
"""


@pytest.mark.parametrize(
    ("work", "beside"),
    [("predict", "idle"), ("fit", "idle"), ("lstm", "idle"), ("predict", "busy"), ("lstm", "busy")],
)
def test_parent_and_child_both_work_after_a_fork(model, work, beside):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, model("default"), SAMPLE, work, beside],
        env=os.environ | {"PYTHONPATH": str(Path(gatework.__file__).parents[1])},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert "leaked" not in done.stderr
