"""Reading and exploring a table with pandas, scikit-learn and wordcloud."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from wordcloud import WordCloud

from tables import read_sources


def count_tokens(path: Path) -> int:
    analyse = CountVectorizer().build_analyzer()
    return sum(len(analyse(text)) for text in read_sources([str(path)])["joined"])


def explore(path: Path) -> list[object]:
    """What `gatework explore -o` finds, and its clouds, but no other chart and no page."""
    table = read_sources([str(path)])
    labels = table["label"].to_numpy(str)
    texts = table["joined"].str.lower()
    found: list[object] = [texts.duplicated().sum(), table.groupby(texts)["label"].nunique().max()]

    counter = CountVectorizer(ngram_range=(1, 3), min_df=5, stop_words="english", lowercase=False)
    counts = counter.fit_transform(texts)
    names = counter.get_feature_names_out()
    sizes = np.char.count(names.astype(str), " ")
    found.append(np.histogram(np.asarray(counts[:, sizes == 0].sum(axis=1)), 40))
    scores = chi2(counts > 0, labels)[0]
    for rows in [np.ones(len(labels), bool), *(labels == label for label in set(labels))]:
        times = np.asarray(counts[rows].sum(axis=0))[0]
        for size in range(3):
            found += [names[np.argsort(-value * (sizes == size))[:15]] for value in (times, scores)]
        top = np.argsort(-times * (sizes == 0))[:80]
        cloud = WordCloud(width=360, height=230).fit_words(
            dict(zip(names[top], times[top], strict=True))
        )
        found.append(cloud.to_svg())

    features = [counts[:, sizes == 0] > 0]
    features += [pd.get_dummies(table[name]).to_numpy() for name in {"subject", "date"} & {*table}]
    for name in {"title", "text"} & {*table}:
        length = table[name].str.len().to_numpy(float)[:, None]
        features += [length, table[name].str.count("[A-Z]").to_numpy(float)[:, None] / (length + 1)]
    for feature in features:
        fit_on, score_on, fit_labels, score_labels = train_test_split(
            feature, labels, test_size=0.4
        )
        stump = DecisionTreeClassifier(max_depth=1).fit(fit_on, fit_labels)
        found.append(stump.score(score_on, score_labels))
    return found
