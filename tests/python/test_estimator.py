"""The Classifier keeps to scikit-learn's conventions, also after loading or copying."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import exceptions
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import gatework
from support import GOLDEN, SAMPLE, run

TABLE = pd.read_csv(SAMPLE)
X, Y = TABLE[["title", "text"]], TABLE["label"]

# These models are too small, or too briefly trained, to find every class.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def as_words(X):
    """Each number becomes a word, for its column and its half unit."""
    if hasattr(X, "toarray") or np.asarray(X).ndim != 2:
        return X
    rows = np.asarray(X).tolist()
    word = lambda at, x: f"x{at}is{np.floor(2 * x):.0f}".replace("-", "less")  # noqa: E731
    return [
        [
            word(at, x) if np.isreal(x) and not isinstance(x, dict) else ""
            for at, x in enumerate(row)
        ]
        for row in rows
    ]


class OnNumbers(gatework.Classifier):
    """scikit-learn's checks give only numbers."""

    def fit(self, X, y):
        return super().fit(as_words(X), y)

    def predict_proba(self, X):
        return super().predict_proba(as_words(X))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False  # or else most checks fail before they call it
        return tags


NOT_FOR_TEXT = {
    "check_complex_data": "it is about kinds of number",
    "check_estimators_empty_data_messages": "it wants a message about the shape of a matrix",
    "check_fit1d": "a list of texts has one dimension",
    "check_fit2d_predict1d": "a list of texts has one dimension",
    "check_n_features_in_after_fitting": "a body may be given without its title",
}


@parametrize_with_checks(
    [OnNumbers("tfidf-svm")], expected_failed_checks=lambda _: NOT_FOR_TEXT, xfail_strict=True
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_use_before_fit_raises_scikit_learns_error_and_ours():
    with pytest.raises(exceptions.NotFittedError) as caught:
        gatework.Classifier().predict(["a"])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), gatework.NotFittedError)


def test_it_needs_no_scikit_learn():
    code = (
        f"import sys; sys.path[:] = {sys.path}; import gatework\n"
        "assert 'sklearn' not in sys.modules; sys.modules['sklearn'] = None\n"
        "try: gatework.Classifier().predict(['a'])\n"
        "except gatework.NotFittedError: print('caught')"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "caught\n"


def refitted(classifier, path):
    classifier.fit(X, Y).save(path)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("default", {"lstm1__hidden": 8, "epochs": 1, "text__strip": ["[Tt]he", "\\d"]}),
        ("average", {"epochs": 1, "learning_rate": 0.02, "text__stop_words": "none"}),
        ("tfidf-svm", {"learner__c": 0.5, "calibrate": False}),
        ("bert-head", {"epochs": 1, "encoder": str(GOLDEN / "tiny-bert")}),
    ],
)
def test_a_loaded_classifier_has_its_settings_and_trains_the_same_model(tmp_path, recipe, settings):
    first = refitted(gatework.Classifier(recipe, **settings), tmp_path / "first")
    loaded = gatework.Classifier.load(tmp_path / "first")
    assert loaded.recipe == recipe
    assert settings.items() <= loaded.get_params().items()
    assert refitted(clone(loaded), tmp_path / "second") == first


def test_a_loaded_classifier_needs_neither_its_recipes_file_nor_its_stop_words(tmp_path):
    (tmp_path / "words.txt").write_text("secret\ncouncil\n")
    toml = run("recipes", "average").stdout.replace('"english"', '"words.txt"')
    (tmp_path / "mine.toml").write_text(toml)
    run("train", SAMPLE, "--recipe", tmp_path / "mine.toml", "--epochs=1", "-o", tmp_path / "first")
    (tmp_path / "words.txt").unlink()
    (tmp_path / "mine.toml").unlink()

    loaded = pickle.loads(pickle.dumps(gatework.Classifier.load(tmp_path / "first")))
    assert refitted(clone(loaded), tmp_path / "second") == (tmp_path / "first").read_bytes()
    assert len(loaded.set_params(epochs=2).fit(X, Y).training_["history"]) == 2


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_settings_of_its_own(duplicate):
    original = gatework.Classifier("tfidf-pa", epochs=2)
    duplicate(original).set_params(epochs=3, seed=1)
    assert original.get_params() == gatework.Classifier("tfidf-pa", epochs=2).get_params()

    other = duplicate(original.fit(X, Y))
    assert (other.predict_proba(X) == original.predict_proba(X)).all()
    other.set_params(epochs=3).fit(X, Y == "real")
    assert original.get_params()["epochs"] == 2
    assert original.classes_.tolist() == ["fake", "real"]
