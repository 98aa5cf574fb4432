"""Which column holds a file's labels, and which of them are classes."""

import pandas as pd
import pytest

from data_files import LABELS, TABLE, advice_in, explore, refusal, warnings_of
from support import ROWS, run, run_json


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.csv"


def write_labels(path, labels):
    pd.DataFrame(ROWS[: len(labels)]).assign(label=labels).to_csv(path, index=False)


def train(path, *flags, status=0):
    model = path.with_suffix(".safetensors")
    return model, run("train", path, "--recipe=tfidf-svm", "-o", model, *flags, status=status)


def test_fake_comes_before_category(path):
    TABLE[["text"]].assign(category="sport", fake=(TABLE["label"] == "fake") * 1).to_csv(path)
    assert explore(path)["labels"] == {"0": LABELS["real"], "1": LABELS["fake"]}


@pytest.mark.parametrize(
    ("classes", "flags"),
    [(["0", "1.0"], []), (["TRUE", "FALSE"], []), (["0", "1"], ["--label-map=0=real,1=fake"])],
)
def test_na_among_numbers_or_truth_values_is_blank(path, classes, flags):
    write_labels(path, ["NA", "NaN", "null", "NA", *classes * 100])
    found = explore(path, *flags)
    assert (list(found["labels"].values()), found["rows"]["blank_label"]) == ([100, 100], 4)
    model, _ = train(path, *flags)
    [scored] = run_json("eval", model, path)
    assert (len(scored["labels"]), scored["rows"]["skipped"]) == (2, 4)


def test_na_among_words_or_in_the_label_map_is_a_class(path):
    write_labels(path, ["NA", "EU"])
    assert explore(path)["labels"] == {"EU": 1, "NA": 1}
    write_labels(path, ["NA", "1"])
    assert explore(path, "--label-map=NA=unsure")["labels"] == {"1": 1, "unsure": 1}


def test_a_class_can_be_dropped(path):
    write_labels(path, ["-1", "0", "1"] * 10)
    flags = advice_in(warnings_of("explore", path), "--drop-label .*")
    found = explore(path, *flags)
    assert (found["labels"], found["rows"]["skipped"]) == ({"0": 10, "1": 10}, 10)
    model, _ = train(path, *flags)
    assert "--drop-label" in run("eval", model, path, status=1).stderr
    assert run_json("eval", model, path, *flags)[0]["rows"]["used"] == 20
    assert "no row has the label '2'" in warnings_of("explore", path, "--drop-label=-1,2")
    assert "leaves no rows" in refusal(path, "--drop-label=-1,0,1")


@pytest.mark.parametrize(
    "pair",
    [["vérité", "verite"], ["YANLIŞ", "yanlış"], ["ｆａｋｅ", "fake"], ["half-true", "half true"]],  # noqa: RUF001
)
def test_labels_that_look_alike_draw_a_warning_that_merges_them(path, pair):
    write_labels(path, [*pair, "real"])
    flags = advice_in(warnings_of("explore", path), "--label-map .*")
    assert sorted(explore(path, *flags)["labels"].values()) == [1, 2]


def test_numbers_and_vowel_signs_do_not_look_alike(path):
    write_labels(path, ["-2", "2", "1.5", "15", "कम", "काम"])
    assert "differ only" not in warnings_of("explore", path)


def test_training_refuses_labels_that_are_nearly_all_distinct(path):
    write_labels(path, [*range(28), 0, 1])
    assert "30 rows have 28 distinct labels" in train(path, status=1)[1].stderr
