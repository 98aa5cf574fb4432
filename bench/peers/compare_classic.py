"""TF-IDF and the classic learners beside scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
from safetensors.numpy import save_file
from sklearn.decomposition import PCA

import with_gatework
import with_sklearn
from compare_encoders import MINI, encode
from race import Trial, race, seconds_of
from with_gatework import Training


def tfidf(trial: Trial) -> None:
    training = Training(trial.isot, trial.folder / "model", ["--recipe=tfidf-pa"])
    print(f"tfidf-pa takes {with_gatework.megabytes(*training.arguments):.0f} MB")
    peer = partial(seconds_of, partial(with_sklearn.fit_tfidf_pa, trial.isot))
    race(
        "tfidf-pa, seconds",
        training.process_seconds,
        {"pandas and scikit-learn": peer},
        trial.rounds,
    )


def learners(trial: Trial) -> None:
    """On the principal components of 12,000 titles' vectors, half of them for testing."""
    table = pd.read_csv(trial.data / "isot-titles" / "train.csv", nrows=12_000)
    vectors = encode(trial.folder, MINI, "sentence", 256, list(table["text"]))["vectors"]
    y, test_y = np.split((table["label"] == "real").to_numpy(np.float32), 2)
    path = trial.folder / "points"

    def fit(kind: str, figure: str) -> float:
        return float(with_gatework.run_benchmark("learner_bench", kind, path)[0][figure])

    for components in (3, 32):
        x, test_x = np.split(np.ascontiguousarray(PCA(components).fit_transform(vectors)), 2)
        save_file({"x": x, "y": y, "test_x": test_x, "test_y": test_y}, path)
        peers = with_sklearn.learners(trial.threads)
        gaps = [
            f"{kind} {100 * (fit(kind, 'accuracy') - peer.fit(x, y).score(test_x, test_y)):+.2f}"
            for kind, peer in peers.items()
        ]
        print(f"{components} components, accuracy less scikit-learn's:", ", ".join(gaps))
        race(
            f"a random forest on {components} components, seconds",
            partial(fit, "random_forest", "real_time"),
            {"scikit-learn": partial(seconds_of, partial(peers["random_forest"].fit, x, y))},
            trial.rounds,
        )
