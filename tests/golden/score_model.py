"""score_model.py MODEL TITLE BODY: a model's probabilities for ASCII texts, by its documentation.

It shares no code with gatework, and gave the expected scores of the format_*.safetensors files.
It needs NumPy, safetensors and xxhash, and knows only the layers and rules that those files use.
"""

import re
import struct
import sys
import tomllib
from collections import Counter

import numpy as np
from safetensors import safe_open
from xxhash import xxh3_64_intdigest

with safe_open(sys.argv[1], "numpy") as file:
    tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    recipe = tomllib.loads(file.metadata()["recipe"])


def xxh3(data, seed=0):
    return xxh3_64_intdigest(data.encode() if isinstance(data, str) else data, seed)


def lines_of(name):
    return tensors[name].tobytes().decode().split("\n")


def tokens_of(text):
    rules = recipe["text"]
    for pattern in rules["strip"]:
        text = re.sub(pattern, " ", text)
    if rules["tokens"] == "unpunctuated":
        text = re.sub(r"[^a-z0-9\s]", "", text.lower())
    unwanted = lines_of("stop_words") + rules["drop_words"]
    return [token for token in re.findall(r"[^\W_]+|\S", text) if token.lower() not in unwanted]


def embed(tokens, number):
    ids = {entry: at for at, entry in enumerate(lines_of(f"vocabulary{number}"))}
    vectors = []
    for token in tokens[: recipe["text"]["max_tokens"]]:
        word = token.lower()
        pieces = [word if word in ids else "unknown word"]
        shape = "".join(
            "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else "p"
            for c in token
        )
        shape = re.sub(r"(.)\1{4,}", r"\1\1\1\1", shape)[:16]
        pieces += [f"first {word[:3]}", f"last {word[-3:]}", f"shape {shape}"]
        vectors.append(tensors[f"embedding{number}.table"][[ids[p] for p in pieces if p in ids]])
    return np.array([rows.sum(axis=0, dtype=float) for rows in vectors])


def dense(x, number):
    return x @ tensors[f"dense{number}.weights"] + tensors[f"dense{number}.bias"][0]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def lstm_maximum(x, direction):
    u = np.split(tensors["lstm1.recurrent_weights"], 2)[direction]
    a = np.split(x @ tensors["lstm1.input_weights"] + tensors["lstm1.bias"], 2, axis=1)[direction]
    states, c = [np.zeros(len(u))], 0
    for step in a[::-1] if direction else a:
        i, f, g, o = np.split(step + states[-1] @ u, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        states.append(sigmoid(o) * np.tanh(c))
    return np.max(states[1:], axis=0)


def ngram_logits(tokens):
    idf, size = tensors["idf"], recipe["ngrams"]["characters"]
    counts, emphasis, last = Counter(), {}, (0, 0)
    for token in tokens:
        own = xxh3(token, 0), xxh3(token.lower(), 1)
        pairs = [xxh3(struct.pack("<QQ", *both)) for both in zip(last, own, strict=True)]
        padded = f" {token.lower()} "
        runs = [xxh3(padded[at : at + size], 2) for at in range(len(padded) - size + 1)][:32]
        for at, value in enumerate([*own, *pairs, *runs]):
            row = (value >> 32) * len(idf) >> 32
            counts[row] += 1
            emphasis.setdefault(row, 1 if at < 4 else 0.7)
        last = own
    weights = np.array([(1 + np.log(n)) * idf[row] * emphasis[row] for row, n in counts.items()])
    return weights / np.linalg.norm(weights) @ tensors["embedding2.table"][list(counts)]


columns = [tokens_of(text) for text in sys.argv[2:]]
if recipe["ngrams"]["enabled"]:
    joined = columns[0] + columns[1]
    x = embed(joined, 1)
    votes = [dense(np.hstack([lstm_maximum(x, 0), lstm_maximum(x, 1)]), 1), ngram_logits(joined)]
    print(sigmoid(tensors["vote_weights"] @ np.array(votes)))
else:
    branches = [dense(embed(tokens, n).mean(axis=0), n) for n, tokens in enumerate(columns, 1)]
    logits = dense(dense(np.hstack(branches).clip(0), 3).clip(0), 4) * tensors["vote_weights"]
    print(np.exp(logits) / np.exp(logits).sum())
