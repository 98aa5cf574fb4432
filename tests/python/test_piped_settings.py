"""A file of settings may be a pipe, which can be read only once."""

import subprocess

import pytest

from support import PROGRAM, SAMPLE, run


@pytest.mark.parametrize(
    ("flags", "piped", "words"),
    [
        (["--recipe=/dev/stdin"], 'name = "piped"\n[tfidf]\n[learner]\nkind = "svm"\n', "piped"),
        (["--recipe=tfidf-pa", "--drop-list=/dev/stdin"], "cure\n", "'cure'"),
    ],
)
def test_train_reads_it_whole(tmp_path, flags, piped, words):
    command = [PROGRAM, "train", SAMPLE, "-o", tmp_path / "model", *flags]
    subprocess.run(command, input=piped, text=True, capture_output=True, check=True)
    assert words in run("info", tmp_path / "model").stdout.split()
