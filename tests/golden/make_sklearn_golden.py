"""Writes what scikit-learn makes of the sample and of seeded points. Run it in this folder."""

import csv
import json

import numpy as np
from safetensors.numpy import save_file
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

LEARNERS = {
    "logistic": OneVsRestClassifier(LogisticRegression()),
    "ridge": RidgeClassifier(),
    "svm": LinearSVC(),
    "naive_bayes": GaussianNB(),
    "lda": LinearDiscriminantAnalysis(),
    "qda": QuadraticDiscriminantAnalysis(),
    "tree": DecisionTreeClassifier(random_state=1),
    "random_forest": RandomForestClassifier(random_state=1),
    "extra_trees": ExtraTreesClassifier(random_state=1),
    "adaboost": AdaBoostClassifier(random_state=1),
    "gradient_boosting": GradientBoostingClassifier(random_state=1),
    "neighbours": KNeighborsClassifier(),
    "majority": DummyClassifier(),
}

random = np.random.default_rng(1)
x = (random.normal(size=(3000, 4)) @ random.normal(size=(4, 4)) / 2 + 0.3).astype(np.float32)
curve = x[:, 0] + 0.6 * x[:, 1] ** 2 - x[:, 2] + 0.1 * random.normal(size=len(x))
tensors = {"x": x}
accuracies = {}
for classes, cuts in {2: [0.45], 3: [0.3, 0.7]}.items():
    y = tensors[f"y{classes}"] = np.digitize(curve, np.quantile(curve, cuts))
    for name, learner in LEARNERS.items():
        accuracies[f"{name}{classes}"] = learner.fit(x[:1500], y[:1500]).score(x[1500:], y[1500:])
pca = PCA(3).fit(x)
tensors |= {"pca": pca.transform(x[:20]), "pca_shares": pca.explained_variance_ratio_}
tensors |= {name: np.array([accuracy]) for name, accuracy in accuracies.items()}
save_file(
    {k: np.ascontiguousarray(v, np.float32) for k, v in tensors.items()}, "learners.safetensors"
)

with open("../../data/sample.csv", encoding="utf-8") as file:
    rows = list(csv.DictReader(file))[:40]
texts = [f"{row['title']} Él_2 x" for row in rows] + ["a"]
labels = [row["label"] for row in rows] + ["fake"]
cases = []
for changes, options, rule in [
    ([], {}, "pa1"),
    (
        ["tfidf.longest=2", "tfidf.sublinear=true", "text.lowercase=false", "tfidf.min_texts=2"],
        {"ngram_range": (1, 2), "sublinear_tf": True, "lowercase": False, "min_df": 2},
        "pa2",
    ),
]:
    words = TfidfVectorizer(**options)
    matrix = words.fit_transform([f"{text} {text[:12]}" for text in texts])
    model = SGDClassifier(penalty=None, learning_rate=rule, eta0=1, shuffle=False, max_iter=50)
    model.fit(matrix, labels)
    terms = words.get_feature_names_out()
    cases.append(
        {
            "changes": [*changes, f"learner.kind={rule}"],
            "first_row": dict(zip(terms[matrix[0].indices], matrix[0].data, strict=True)),
            "weights": dict(zip(terms, model.coef_[0].round(8), strict=True)),
            "intercept": model.intercept_[0],
        }
    )
table = [[f"{text} {text[:12]}", label] for text, label in zip(texts, labels, strict=True)]
with open("tfidf.json", "w", encoding="utf-8") as file:
    print(json.dumps({"rows": table, "cases": cases}), file=file)
