"""ONNX Runtime gives what `predict` gives."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import gatework
from support import SAMPLE, run, run_json

TABLE = pd.read_csv(SAMPLE)
X, Y = TABLE[["title", "text"]], TABLE["label"]
UNKNOWN = ["", "слово", "Ωμέγα 007", "!", "... , ?", "the", "qzxj\u0301"]


def session_of(classifier, tmp_path):
    classifier.export(tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(tmp_path / "model.onnx")


@pytest.mark.filterwarnings("ignore:the model never predicts")
@pytest.mark.parametrize("recipe", ["default", "bilstm", "stacked-lstm", "average"])
@pytest.mark.parametrize("classes", [2, 3])
def test_onnx_runtime_gives_the_same_probabilities_on_ragged_batches(tmp_path, recipe, classes):
    labels = (Y == "real") + (TABLE.index % 2) * (classes - 2)
    classifier = gatework.Classifier(recipe, epochs=2, precision="fp32").fit(X, labels)
    session = session_of(classifier, tmp_path)
    examples = [*X[:9].itertuples(index=False), ("", X["text"][0]), (X["title"][1], "")]
    examples += [(title, text) for title in ("", "слово") for text in UNKNOWN]
    for batch in (examples, [("", "")]):
        found = session.run(None, classifier.onnx_inputs(batch))[0]
        np.testing.assert_allclose(found, classifier.predict_proba(batch), atol=1e-5)


def test_a_known_word_past_the_token_limit_counts_and_none_gives_the_shares(tmp_path):
    settings = {"epochs": 1, "lstm1__hidden": 4, "text__max_tokens": 3, "valid_fraction": 0}
    y = TABLE.index % 4 == 0
    classifier = gatework.Classifier(precision="fp32", **settings).fit(X["text"], y)
    texts = ["да да да да", "да да да council", "council да да да", "council"]
    found = session_of(classifier, tmp_path).run(None, classifier.onnx_inputs(texts))[0]
    np.testing.assert_allclose(found, classifier.predict_proba(texts), atol=1e-5)
    assert [tuple(row) == (0.75, 0.25) for row in found] == [True, False, False, False]


def test_export_writes_the_vocabulary_and_refuses_what_it_cannot_do(model, tmp_path):
    _, beside = run_json("export", model("bilstm"), "-o", tmp_path / "a.onnx")[0]["files"]
    about = pd.read_json(beside, typ="series")
    tokens = [about["vocabularies"][0].index(word) for word in ("secret", "council")]
    inputs = {"tokens": np.array([tokens]), "lengths": np.array([2], np.int32)}
    found = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, inputs)[0][0]
    (answer,) = run_json("predict", model("bilstm"), "--input=secret council", "--precision=fp32")
    expected = answer["probabilities"]
    assert dict(zip(about["labels"], found, strict=True)) == pytest.approx(expected, abs=1e-5)

    assert (
        "cannot be written as ONNX"
        in run("export", model("blend"), "-o", tmp_path / "b.onnx", status=1).stderr
    )
    assert "exists" in run("export", model("bilstm"), "-o", model("bilstm"), status=1).stderr
    run("export", model("stacked-lstm"), "-o", tmp_path / "lstm.safetensors")
    assert gatework.LSTM.load(tmp_path / "lstm.safetensors").num_layers == 2
