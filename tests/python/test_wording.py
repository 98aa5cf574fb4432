"""Each interface words advice in its own terms."""

import re

import pytest

import gatework
from support import ROOT, ROWS, run

X = [row["text"] for row in ROWS]
Y = [row["label"] for row in ROWS]


def refusal(X=X, y=Y, **settings):
    with pytest.raises(gatework.Error) as caught:
        gatework.Classifier("tfidf-svm", **settings).fit(X, y)
    return str(caught.value)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"vectors": "words.txt"}, "has no embedding for vectors= to fill"),
        ({"seed": "--set"}, "the setting 'training.seed=--set': '--set' is not a number"),
        ({"text__drop_words": "new york"}, "remove the phrase with text__strip="),
        ({"valid_fraction": 0.5, "test_fraction": 0.5}, "valid_fraction=0.5 and test_fraction=0.5"),
        ({"text__strip": "."}, "; check text__strip=, or change one with a keyword argument"),
    ],
)
def test_python_names_its_arguments(settings, words):
    assert words in refusal(**settings)


def test_python_is_not_told_to_pass_what_it_lacks():
    assert refusal(y=["a"] * len(X)).endswith("two classes; add rows of another class")
    assert refusal(X=[""] * len(X)).endswith("and 0 are broken")


def test_a_warning_names_pythons_argument():
    with pytest.warns(UserWarning, match="is meant for vectors=;"):
        gatework.Classifier("stacked-lstm", epochs=1, text__max_tokens=3).fit(X, Y)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b'text,label\n"a,b\n', "ordinary characters in this file, pass --no-quoting\n"),
        (b"text,label\ncaf\xe9,b\n", "as in --encoding windows-1252 for CSV from Excel\n"),
        (b"text,label\na,b\n", "check --label, or add rows of another class\n"),
        (b"ReadOptions::text,b\n1,2\n", "'ReadOptions::text', 'b'; name one with --text; pass"),
    ],
)
def test_the_program_names_its_flags(contents, words, tmp_path):
    (tmp_path / "news.csv").write_bytes(contents)
    assert words in run("train", tmp_path / "news.csv", "-o", tmp_path / "m", status=1).stderr


def test_the_program_has_a_name_for_every_setting():
    header = (ROOT / "kernels/include/gatework/kernels/wording.hpp").read_text()
    settings = set(re.findall(r"constexpr Setting (\w+)", header))
    assert settings
    assert settings == set(re.findall(r"setting::(\w+)", (ROOT / "apps/cli/main.cpp").read_text()))


def test_no_library_names_a_flag():
    of_other_programs = re.compile(r"(iconv|srun) --")
    sources = [
        path
        for library in ("kernels", "cuda", "core", "io", "nlp", "series", "apps/report")
        for path in (ROOT / library).rglob("*")
        if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")
    ]
    assert sources
    assert [
        f"{path}: {literal}"
        for path in sources
        for literal in re.findall(r'"(?:\\.|[^"\\\n])*"', path.read_text())
        if re.search(r"--[a-z]", of_other_programs.sub("", literal))
    ] == []
