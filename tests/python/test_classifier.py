import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

import gatework
from support import GOLDEN, SAMPLE, run, run_json

TABLE = pd.read_csv(SAMPLE)
X, Y = TABLE[["title", "text"]], TABLE["label"]


def test_fit_gives_the_model_of_the_command_line(tmp_path):
    gatework.Classifier(epochs=2, lstm1__hidden=8, text__strip=["[Tt]he"]).fit(X, Y).save(
        tmp_path / "ours"
    )
    flags = ["--epochs=2", "--set=lstm1.hidden=8", "--strip=[Tt]he", "--test-fraction=0"]
    run("train", SAMPLE, *flags, "-o", tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_every_form_of_examples_gives_the_scores_of_predict(model):
    classifier = gatework.Classifier.load(model("average"))
    expected = [
        [*one["probabilities"].values()] for one in run_json("predict", model("average"), SAMPLE)
    ]
    forms = [
        TABLE.iloc[:, ::-1],
        X.to_numpy(),
        X.to_numpy(str),
        X.to_dict("records"),
        X.to_dict("list"),
        X.itertuples(index=False),
    ]
    for form in forms:
        np.testing.assert_allclose(classifier.predict_proba(form), expected, atol=1e-6)
    blanks = pd.Series(["", None, np.nan, pd.NA], dtype=object)
    assert (classifier.predict_proba(blanks) == 0.5).all()
    assert classifier.predict([]).shape == (0,)
    assert (
        classifier.score(X, Y.str.upper())
        == run_json("eval", model("average"), SAMPLE)[0]["accuracy"]
    )


def test_it_works_in_cross_validation_and_grid_search():
    assert (
        cross_val_score(gatework.Classifier("tfidf-pa"), X, Y, cv=3, scoring="roc_auc").min() > 0.65
    )
    grid = {"learning_rate": [1e-9, 0.05], "embedding1__width": [4]}
    search = GridSearchCV(gatework.Classifier("average", epochs=9), grid, cv=2, n_jobs=2)
    assert search.fit(X["text"].tolist(), Y).best_params_["learning_rate"] == 0.05


def test_explain_and_inspect_are_those_of_the_command_line(model):
    classifier = gatework.Classifier.load(model("default"))
    inputs = ["--input=Secret", "--input=a cure"]
    assert (
        classifier.explain(("Secret", "a cure"))
        == run_json("predict", model("default"), *inputs, "--explain")[0]
    )
    ours = classifier.inspect({"title": "Secret", "text": "a cure"})
    (theirs,) = run_json("inspect", model("default"), *inputs)
    assert ours["tokens"] == theirs["tokens"] == ["Secret", "a", "cure"]
    np.testing.assert_array_equal(ours["layers"][1]["c"], np.float32(theirs["layers"][1]["c"]))


def test_faults_are_ordinary_exceptions(model):
    loaded = gatework.Classifier.load(model("tfidf-pa"))
    for kind, words, action in [
        (gatework.NotFittedError, "fit", lambda: gatework.Classifier().predict(["a"])),
        (ValueError, "no key 'epoch'", lambda: gatework.Classifier(epoch=1).fit(X, Y)),
        (ValueError, "differ in length", lambda: gatework.Classifier().fit(X, Y[:5])),
        (ValueError, "two classes", lambda: gatework.Classifier().fit(["a", "b"], [1, 1])),
        (gatework.Error, "not a model", lambda: gatework.Classifier.load(SAMPLE)),
        (TypeError, "one string", lambda: loaded.predict("a")),
        (TypeError, "not int", lambda: loaded.predict([1])),
        (ValueError, "surrogates", lambda: loaded.predict(["\ud800"])),
        (ValueError, "the model reads", lambda: loaded.predict([{"a": "", "b": ""}])),
    ]:
        with pytest.raises(kind, match=words):
            action()


def test_a_column_under_another_name_is_not_passed_over(model):
    classifier = gatework.Classifier.load(model("average"))
    with pytest.raises(ValueError, match="content"):
        classifier.predict({"title": ["Council meets"], "content": ["A secret cure"]})


def test_a_rare_class_is_learned_and_a_blank_label_is_not_scored():
    texts, labels = ["aa bb", "cc dd"] * 150 + ["ee ff"] * 2, ["a", "c"] * 150 + ["e"] * 2
    with pytest.warns(UserWarning, match="'e'|rows"):
        classifier = gatework.Classifier("tfidf-pa", encoder=None).fit(texts, labels)
    assert list(classifier.classes_) == ["a", "c", "e"]
    assert classifier.score(["aa bb"] * 3, ["a", "c", None]) == 0.5


def test_a_pickle_remembers_where_the_encoder_is(tmp_path):
    shutil.copy(GOLDEN / "format_1_head.safetensors", tmp_path / "model")
    classifier = gatework.Classifier.load(tmp_path / "model", encoder=GOLDEN / "tiny-bert")
    copy = pickle.loads(pickle.dumps(classifier))
    assert (copy.predict_proba(["A cure"]) == classifier.predict_proba(["A cure"])).all()


def test_threads_may_share_a_classifier(model):
    classifier = gatework.Classifier.load(model("default"))
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda text: classifier.predict_proba([text])[0], X["text"]))
    np.testing.assert_allclose(rows, classifier.predict_proba(X["text"]), atol=1e-6)


def test_ctrl_c_stops_a_fit_during_which_other_threads_run():
    code = (
        f"import sys, threading; sys.path[:] = {sys.path}; import gatework\n"
        "threading.Timer(0.3, lambda: print(flush=True)).start()\n"
        "gatework.Classifier('bilstm', epochs=10**8).fit(['good news', 'fake news'], [0, 1])"
    )
    pipe = subprocess.PIPE
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=pipe, stderr=pipe, preexec_fn=restore
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
