"""Pretrained encoders beside Hugging Face's tokenizers, PyTorch, ONNX Runtime and OpenVINO."""

import subprocess
import unicodedata
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from sentence_transformers import SentenceTransformer

import with_gatework
import with_transformers
from race import Timer, Trial, race
from workload import Floats

MINI = "sentence-transformers/all-MiniLM-L6-v2"
BERT = "google-bert/bert-base-uncased"
DISTILLED = "distilbert/distilbert-base-uncased"
MULTILINGUAL = "sentence-transformers/distiluse-base-multilingual-cased-v1"


def titles_of(trial: Trial, part: str) -> list[str]:
    return list(
        pd.read_csv(trial.data / "isot-titles" / f"{part}.csv", keep_default_na=False)["text"]
    )


def encode(
    folder: Path, name: str, output: str, limit: int, texts: list[str], precision: str = "fp32"
) -> dict[str, Any]:
    """encoder_bench's figures, with its word pieces and its vectors."""
    pd.DataFrame({"text": texts}).to_json(folder / "texts.jsonl", orient="records", lines=True)
    files = folder / "texts.jsonl", folder / "result"
    [result] = with_gatework.run_benchmark(
        "encoder_bench", precision, name, output, str(limit), *files
    )
    saved = load_file(files[1])
    tokens = saved["tokens"].astype(int).tolist()
    ids = [tokens[first:end] for first, end in pairwise(saved["offsets"].astype(int))]
    return result | {"ids": ids, "vectors": saved["vectors"].reshape(len(texts), -1)}


def require_close(name: str, ours: Floats, theirs: Floats) -> None:
    worst = np.abs(ours - theirs).max()
    if not worst < 1e-4:
        raise SystemExit(f"{name} and gatework differ by {worst}")
    print(f"{name} agrees with gatework to {worst:.1e}")


def pieces(trial: Trial) -> None:
    texts = titles_of(trial, "train") + titles_of(trial, "test")
    for part in ("train", "development"):
        table = pd.read_csv(trial.data / "spanish" / f"{part}.csv", keep_default_na=False)
        texts += [*table["Headline"], *table["Text"]]
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    for name in (BERT, MULTILINGUAL):
        ours = encode(trial.folder, name, "none", 100_000, texts)["ids"]
        theirs = with_transformers.word_pieces(name, texts, 100_000)
        same = sum(one == other for one, other in zip(ours, theirs, strict=True))
        print(f"{name}: the same word pieces for {same:,} of {len(texts):,} texts")
    some = texts[:30] + texts[-10:]
    for name, limit in ((MINI, 256), (MULTILINGUAL, 128)):
        vectors = encode(trial.folder, name, "sentence", limit, some)["vectors"]
        require_close(name, vectors, SentenceTransformer(name, device="cpu").encode(some))
    ours = encode(trial.folder, DISTILLED, "first", 64, some)
    in_pytorch = with_transformers.Encoder(DISTILLED, "first").in_pytorch
    require_close(
        DISTILLED, ours["vectors"], with_transformers.run_sorted(in_pytorch, ours["ids"], 8)[0]
    )


def report_cosines(name: str, found: Floats, exact: Floats) -> None:
    lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(exact, axis=1)
    cosines = (found * exact).sum(axis=1) / lengths
    print(f"{name} keeps a cosine of {cosines.mean():.4f}, and at least {cosines.min():.4f}")


def race_encoder(trial: Trial, name: str, output: str, limit: int, count: int) -> None:
    run = partial(encode, trial.folder, name, output, limit, titles_of(trial, "test")[:count])
    exact = run()
    for precision in ("mixed", "int8"):
        report_cosines(f"gatework in {precision}", run(precision)["vectors"], exact["vectors"])

    def seconds(encoder: with_transformers.Encode, size: int) -> float:
        return with_transformers.run_sorted(encoder, exact["ids"], size)[1]

    peers: dict[str, Timer] = {}
    model = with_transformers.Encoder(name, output)
    for peer, encoder in model.set_ups(trial.folder, trial.threads).items():
        vectors = with_transformers.run_sorted(encoder, exact["ids"][:64], 16)[0]
        (require_close if "fp32" in peer else report_cosines)(peer, vectors, exact["vectors"][:64])
        peers |= {
            f"{peer}, in batches of {size}": partial(seconds, encoder, size) for size in (16, 64)
        }
    shares = defaultdict(list)

    def ours(precision: str) -> float:
        result = run(precision)
        shares[precision].append(result["operations"] / result["real_time"] / result["peak"])
        return float(result["real_time"])

    title = f"{name} on {count} titles, seconds"
    in_int8 = {"gatework in int8": partial(ours, "int8")}
    race(title, in_int8, peers, trial.rounds, partial(ours, "fp32"))
    for precision, own in shares.items():
        print(f"  its products ran at {np.median(own):.1%} of the peak of {precision}")


def encoders(trial: Trial) -> None:
    race_encoder(trial, MINI, "sentence", 256, 1000)
    race_encoder(trial, BERT, "pooler", 15, 256)


def heads(trial: Trial) -> None:
    """As published, and with other settings to be chosen by their validation accuracy."""
    files = [trial.data / "isot-titles" / f"{part}.csv" for part in ("train", "test")]
    longer = "training.epochs=20 training.averaging=0.5"
    for recipe, variants in {
        "bert-head": [f"training.learning_rate={rate} {longer}" for rate in (3e-4, 1e-3, 3e-3)],
        "encoder-forest": [
            "learner.kind=random_forest",
            "encoder.components=64 learner.folds=3",
            *[f"encoder.components=256 learner.kind={kind}" for kind in ("qda", "svm", "lda")],
        ],
    }.items():
        subprocess.run(
            [with_gatework.PROGRAMS / "head_search", recipe, *files, "", *variants], check=True
        )
