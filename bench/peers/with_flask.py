"""The API as a Flask application, for gunicorn: `with_flask:create("FILE")`."""

import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
import numpy as np

import with_onnxruntime
from workload import Workload

Chances = Callable[[list[str]], list[float]]


def from_sklearn(model: Any) -> Chances:
    return lambda texts: list(1 / (1 + np.exp(-model.decision_function(texts))))


def from_onnxruntime(weights: dict[str, Any]) -> Chances:
    words = weights["vocabulary1"].tobytes().decode().split("\n")
    ids = {word: at for at, word in enumerate(words)}
    session = with_onnxruntime.Predictor(Workload(weights, [], np.zeros(0, np.float32)), 1).session
    letters = re.compile(r"[^\W\d_]+")

    def chance(text: str) -> float:
        tokens = [ids[word] for word in letters.findall(text.lower()) if word in ids] or [0]
        inputs = {"tokens": np.array(tokens)[:, None], "lengths": np.array([len(tokens)], np.int32)}
        return float(session.run(None, inputs)[0][0, 0])

    return lambda texts: [chance(text) for text in texts]


def create(path: str) -> Any:
    """The file is a pickle of a scikit-learn pipeline, or of a `bilstm` model's tensors."""
    model = pickle.loads(Path(path).read_bytes())
    chances = from_onnxruntime(model) if isinstance(model, dict) else from_sklearn(model)

    def predict() -> dict[str, Any]:
        return {
            "predictions": [
                {
                    "label": "real" if p > 0.5 else "fake",
                    "probabilities": {"fake": 1 - p, "real": p},
                }
                for p in chances(flask.request.get_json()["texts"])
            ]
        }

    application = flask.Flask(__name__)
    application.add_url_rule("/api/predict", view_func=predict, methods=["POST"])
    return application
