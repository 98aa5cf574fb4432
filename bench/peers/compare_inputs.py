"""The main jobs through every interface, on inputs of several sizes and kinds."""

from functools import partial

import pandas as pd

import gatework
import with_gatework
import with_onnxruntime
import with_pytorch
import with_sklearn
from compare_networks import race_prediction, race_pytorch, time_predictions
from compare_reading import race_exploring, write_table
from compare_serving import race_serving
from race import Timer, Trial, race, seconds_of
from tables import read_sources, read_tasks
from with_gatework import Training


def from_python(recipe: str, training: Training) -> tuple[Timer, Timer]:
    """Fitting and predicting, on texts in memory. Each prediction starts with empty caches."""
    table = read_sources(training.sources)
    x, y = list(table["joined"]), list(table["label"])
    epochs = 1 if recipe == "bilstm" else None
    classifier = gatework.Classifier(recipe, epochs=epochs, valid_fraction=0, device="cpu")
    load = partial(gatework.Classifier.load, training.model, device="cpu", precision="int8")
    return (
        lambda: seconds_of(partial(classifier.fit, x, y)),
        lambda: seconds_of(partial(load().predict_proba, x)),
    )


def race_tfidf(trial: Trial, sources: list[str]) -> None:
    training = Training(sources, trial.folder / "tfidf", ["--recipe=tfidf-pa"])
    fit, predict = from_python("tfidf-pa", training)
    race(
        "training tfidf-pa, seconds",
        {"gatework": training.process_seconds, "from Python": fit},
        {"scikit-learn": lambda: seconds_of(lambda: with_sklearn.fit_tfidf_pa(sources))},
        trial.rounds,
    )
    peer = with_sklearn.fit_tfidf_pa(sources)
    race(
        "predicting with tfidf-pa, seconds",
        {"gatework": training.prediction_seconds, "from Python": predict},
        {"scikit-learn": lambda: seconds_of(lambda: peer.predict(read_sources(sources)["joined"]))},
        trial.rounds,
    )


def race_everything(trial: Trial, rows: pd.DataFrame) -> None:
    path = trial.folder / "rows.csv"
    is_fake = rows["label"].str.lower() == "fake"
    rows.assign(label=is_fake.map({True: "fake", False: "real"})).to_csv(path, index=False)
    sources = [str(path)]
    race_tfidf(trial, sources)
    training = Training(sources, trial.folder / "network")
    fit, predict = from_python("bilstm", training)
    race_pytorch("bilstm", training, trial.rounds, {"from Python": fit})
    race_prediction(trial, training, {"from Python": predict})
    race_exploring(trial, path)
    race_serving(trial, sources)


def training_rows(trial: Trial, name: str) -> pd.DataFrame:
    return next(task.train for task in read_tasks(trial.data) if task.name == name)


def few(trial: Trial) -> None:
    race_everything(trial, training_rows(trial, "isot-articles").sample(200, random_state=1))


def titles(trial: Trial) -> None:
    race_everything(trial, training_rows(trial, "isot-titles"))


def posts(trial: Trial) -> None:
    race_everything(trial, training_rows(trial, "constraint"))


def spanish(trial: Trial) -> None:
    race_everything(trial, training_rows(trial, "spanish"))


def tenfold(trial: Trial) -> None:
    """ISOT's articles ten times. The networks run once, as they run best on one copy."""
    sources = [str(write_table(trial, 10))]
    race_tfidf(trial, sources)
    training = Training(sources, trial.folder / "network")
    done = with_gatework.run(*training.arguments)
    [workload] = training.prepare(done)
    epochs: dict[str, Timer] = {
        f"PyTorch in {name}": partial(with_pytorch.time_epoch, workload, sparse=True, bf16=bf16)
        for name, bf16 in with_pytorch.precisions().items()
    }
    race("bilstm, one epoch, seconds", lambda: done.seconds, epochs, 1)
    onnx = with_onnxruntime.Predictor(workload, trial.threads, int8=True)
    peer = partial(time_predictions, onnx, workload.sorted_batches(64))
    ours = partial(training.prediction_seconds, "int8")
    race("predicting all rows, seconds", ours, {"ONNX Runtime in int8": peer}, 1)
