"""`tfidf-pa` and the classic learners in scikit-learn."""

from typing import Any

from sklearn import discriminant_analysis, ensemble, linear_model
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tables import read_sources


def fit_tfidf_pa(sources: list[str]) -> Any:
    table = read_sources(sources)
    learner = linear_model.SGDClassifier(penalty=None, learning_rate="pa1", eta0=1, max_iter=50)
    model = make_pipeline(TfidfVectorizer(stop_words="english"), learner)
    return model.fit(table["joined"], table["label"])


def learners(threads: int) -> dict[str, Any]:
    return {
        "logistic": linear_model.LogisticRegression(),
        "ridge": linear_model.RidgeClassifier(),
        "svm": LinearSVC(),
        "naive_bayes": GaussianNB(),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "qda": discriminant_analysis.QuadraticDiscriminantAnalysis(),
        "tree": DecisionTreeClassifier(random_state=1),
        "random_forest": ensemble.RandomForestClassifier(n_jobs=threads, random_state=1),
        "extra_trees": ensemble.ExtraTreesClassifier(n_jobs=threads, random_state=1),
        "adaboost": ensemble.AdaBoostClassifier(),
        "gradient_boosting": ensemble.GradientBoostingClassifier(),
        "neighbours": KNeighborsClassifier(),
        "majority": DummyClassifier(),
    }
