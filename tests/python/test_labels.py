"""Labels keep their type, order and spelling everywhere, and no class goes missing in silence."""

import enum
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import gatework
from support import GOLDEN, SAMPLE, run, run_json, serving

TABLE = pd.read_csv(SAMPLE)
X, IS_REAL = TABLE["text"], (TABLE["label"] == "real").to_numpy(int)
PAIRS = [(2, 10), (False, True), (0.0, 1.0), (-1.5, 2.0), ("REAL", "fake")]


def typed(values):
    return [(type(value), value) for value in values]


def write(path, labels, texts=X):
    pd.DataFrame({"text": texts, "label": labels}).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("labels", [*PAIRS, ("10", "2"), ("False", "True"), (" a\n", "b ")])
def test_labels_survive_saving_and_pickling(tmp_path, labels):
    y = np.array(labels)[IS_REAL]
    fitted = gatework.Classifier("tfidf-svm").fit(X, y)
    fitted.save(tmp_path / "model")
    for model in (
        fitted,
        gatework.Classifier.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(fitted)),
    ):
        assert typed(model.classes_.tolist()) == typed(labels)
        assert (model.predict(X) == y).mean() == model.score(X, y) > 0.95
        assert (model.predict_proba(X).argmax(axis=1) == IS_REAL).mean() > 0.95


@pytest.mark.parametrize("labels", PAIRS)
def test_a_files_labels_reach_every_interface(tmp_path, labels):
    path = tmp_path / "model"
    data = write(tmp_path / "data.csv", np.array(labels)[IS_REAL])
    run("train", data, "-o", path, "--recipe=average", "--epochs=1")
    assert typed(gatework.Classifier.load(path).classes_.tolist()) == typed(labels)

    (answer,) = run_json("predict", path, "--input", X[0], "--explain")
    assert [*answer["probabilities"]] == [*map(str, labels)]
    assert typed(sorted([answer["label"], answer["explanation"]["against"]])) == typed(labels)
    assert run("predict", path, "--input", X[0]).stdout.startswith(f"{answer['label']}\t")
    with serving(path) as server:
        assert typed([server.predict({"text": X[0]})[0]["label"]]) == typed([answer["label"]])

    run("export", path, "-o", tmp_path / "model.onnx")
    assert typed(json.loads((tmp_path / "model.onnx.json").read_text())["labels"]) == typed(labels)


def test_a_class_is_named_by_its_commonest_spelling_and_found_by_any():
    y = np.array(["FAKE", "Real"])[IS_REAL]
    y[-5:] = np.char.lower(y[-5:])
    model = gatework.Classifier("average", epochs=1, valid_fraction=0, class_weights="fake=2").fit(
        X, y
    )
    assert model.classes_.tolist() == ["FAKE", "Real"]
    assert model.score(X, np.char.upper(y)) == model.score(X, y)


def test_labels_that_python_calls_equal_are_one_class():
    verdict = enum.Enum("Verdict", {"FAKE": "fake", "REAL": "real"}, type=str)
    for y, classes in [
        ([True, 0, 1, False], [0, 1]),
        (pd.Series([0, 1, None, 1], dtype="Int64"), [0, 1]),
        (pd.Series(["b", "a", None, "a"], dtype="category"), ["a", "b"]),
        ([verdict.FAKE, verdict.REAL, "fake", "real"], ["fake", "real"]),
    ]:
        model = gatework.Classifier("tfidf-pa", valid_fraction=0).fit(X[:4], y)
        assert typed(model.classes_.tolist()) == typed(classes)


def test_stored_models_keep_their_labels():
    old = gatework.Classifier.load(GOLDEN / "format_1_tfidf.safetensors")
    assert old.classes_.tolist() == ["fake", "real"]
    new = gatework.Classifier.load(GOLDEN / "format_2_labels.safetensors")
    assert typed(new.classes_.tolist()) == typed([2, 10, 33])
    texts = ("Council approves the 2031 BUDGET", "Secret miracle cure works, officials say")
    # From tests/golden/score_model.py.
    np.testing.assert_allclose(
        new.predict_proba([texts])[0], [0.452752, 0.415443, 0.131805], atol=1e-5
    )
    assert "never predicts '33'" in run("info", GOLDEN / "format_2_labels.safetensors").stdout


def test_score_takes_1_for_true_and_refuses_an_unseen_label():
    for own, other in [(IS_REAL == 1, IS_REAL), (IS_REAL, IS_REAL == 1), (IS_REAL, 1.0 * IS_REAL)]:
        model = gatework.Classifier("tfidf-svm").fit(X, own)
        assert model.score(X, other) == model.score(X, own) > 0.95
    with pytest.raises(ValueError, match="'2' is not one of the model's classes"):
        model.score(X, IS_REAL + 1)
    with pytest.raises(ValueError, match="no example with a label"):
        model.score(X[:2], [None, np.nan])


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (pd.Series([["a"], ["b"], ["a"], ["b"]]), "several labels"),
        ([["a", "b"], ["b"], ["a"], []], "several labels"),
        ([{"a"}, {"b"}, {"a"}, {"b"}], "several labels"),
        (np.eye(2)[[0, 1, 0, 1]], "shape"),
        ("abab", "shape"),
        ([0, "1", 0, 1], "int and str"),
        ([b"a", b"b", b"a", b"b"], "bytes"),
        ([0, 2**70, 0, 1], "too large"),
    ],
)
def test_what_is_not_one_label_for_each_example_is_refused(y, words):
    with pytest.raises(ValueError, match=words):
        gatework.Classifier("tfidf-pa").fit(X[:4], y)


def test_a_stored_label_map_is_named_and_may_not_merge_a_whole_file(tmp_path):
    path = tmp_path / "model"
    grades = np.where(IS_REAL, 2, TABLE.index % 2)
    own, other = write(tmp_path / "own.csv", grades), write(tmp_path / "other.csv", IS_REAL)
    run("train", own, "-o", path, "--recipe=tfidf-svm", "--label-map=0=fake,1=fake,2=Real")
    assert "0=fake,1=fake,2=Real" in run("info", path).stdout
    assert "0=fake,1=fake,2=Real" in run("eval", path, own, "--quiet").stderr
    assert run_json("eval", path, own)[0]["label_map"] == {"0": "fake", "1": "fake", "2": "Real"}

    refusal = run("eval", path, other, status=1)
    assert refusal.stdout == ""
    assert "0=fake,1=fake, merges" in refusal.stderr
    assert run_json("eval", path, other, "--label-map=0=fake,1=real")[0]["accuracy"] > 0.9

    model = gatework.Classifier.load(path)
    with pytest.warns(UserWarning, match="label map"):
        assert model.score(X, grades) > 0.9
    with pytest.raises(ValueError, match="merges"):
        model.score(X, IS_REAL)


def test_a_small_class_is_held_out_and_named_if_it_is_never_found(tmp_path):
    texts = [f"the council met on day {n}" for n in range(1004)]
    y = 4 * ["fake"] + 1000 * ["real"]
    data, path = write(tmp_path / "data.csv", y, texts), tmp_path / "model"
    done = run("train", data, "-o", path, "--recipe=tfidf-svm", "--json")
    test = json.loads(done.stdout)["test"]
    assert test["classes"]["fake"]["rows"] == 1
    assert test["macro_f1"] < 0.5
    assert "never predicts 'fake'" in done.stderr
    assert "never predicts 'fake' on the test rows" in run("info", path).stdout
    fresh = write(tmp_path / "fresh.csv", ["fake", "real"], ["the council met", "the day"])
    assert "never predicts 'fake'" in run("eval", path, fresh).stderr
    assert "never predicts 'fake'" in run("compare", data, "--recipes=tfidf-svm").stderr
    with pytest.warns(UserWarning, match="never predicts 'fake' on the validation rows"):
        gatework.Classifier("tfidf-svm").fit(texts, y)


def test_a_class_that_can_spare_no_row_is_named(tmp_path):
    data = write(tmp_path / "data.csv", 2 * ["fake"] + 40 * ["real"], X[:42])
    said = run("train", data, "-o", tmp_path / "model", "--recipe=tfidf-svm").stderr
    assert "no validation row has the label 'fake'" in said
    assert "no test row has the label 'fake'" in said
    assert "no test row has the label 'fake'" in run("info", tmp_path / "model").stdout


def test_an_epoch_is_called_the_best_only_if_it_was(tmp_path):
    noise = write(tmp_path / "noise.csv", np.random.default_rng(0).integers(2, size=len(X)))
    command = ["train", noise, "-o", tmp_path / "model", "--recipe=average", "--epochs=6", "--json"]
    settings = ["patience=9", "learning_rate=0.1", "calibrate=false", "batch_size=24"]
    command += [f"--set=training.{setting}" for setting in settings]

    done = run(*command, "--set=training.min_steps=0")
    losses = [epoch["valid_loss"] for epoch in json.loads(done.stdout)["history"]]
    best = np.argmin(losses) + 1
    assert best < 4
    assert f"at its best, after epoch {best}" in done.stderr

    said = run(*command, "--set=training.min_steps=40").stderr
    assert "at its best" not in said
    assert f"epoch {best} had a lower validation loss, but ended before training.min_steps" in said
