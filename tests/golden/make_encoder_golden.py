"""Writes two tiny random encoders, and what Hugging Face's libraries make of some texts with them.

Needs torch, transformers and safetensors. Run it in this folder.
"""

import json
import string
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertModel, BertTokenizer, DistilBertConfig, DistilBertModel

TEXTS = [
    "Secret miracle cure that doctors hide!",
    "",
    "The council's BUDGET: $4.5m, approved",
    "Él está en la cafétería\u00a0¿no? İ ǅ",
    "雨が降る中文 ❤️ zero\u200bwidth\x0bcontrol\ufffd “quoted” a—b",
    "unbelievably " + "x" * 101 + " " + "y" * 30,
    "report " * 60,
]
WORDS = "the secret miracle cure doctor council budget report un believ approved el Secret El 中 雨"
ENTRIES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *WORDS.split(),
    *string.ascii_letters + string.digits + string.punctuation + "¿“—é",
    *[f"##{piece}" for piece in [*string.ascii_lowercase, "ably", "believ", "é", "á"]],
]
SIZES = {"vocab_size": len(ENTRIES), "max_position_embeddings": 48}


def write(folder, model, lowercase, prefix, dtype):
    folder.mkdir(exist_ok=True)
    for name, values in model.named_parameters():
        values.data = (
            (torch.randn_like(values) * 0.3 + name.endswith("orm.weight")).to(dtype).float()
        )
    weights = {prefix + name: values.data.to(dtype) for name, values in model.named_parameters()}
    save_file(weights, folder / "model.safetensors")
    model.config.to_json_file(folder / "config.json")
    (folder / "vocab.txt").write_text("\n".join(ENTRIES) + "\n")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": lowercase}))
    tokenizer = BertTokenizer.from_pretrained(folder)
    ids = [tokenizer(text, truncation=True, max_length=48)["input_ids"] for text in TEXTS]
    return ids, [model.eval()(torch.tensor([one])) for one in ids]


def add_modules(folder, dense):
    kinds = ["Transformer", "Pooling", "Dense", "Normalize"]
    modules = [
        {"path": f"{at}_{kind}" if at else "", "type": f"sentence_transformers.models.{kind}"}
        for at, kind in enumerate(kinds)
    ]
    for name, contents in {
        "modules.json": modules,
        "1_Pooling/config.json": {
            "pooling_mode_mean_tokens": False,
            "pooling_mode_max_tokens": True,
        },
        "2_Dense/config.json": {"out_features": 10, "activation_function": "torch.nn.Tanh"},
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(contents))
    weights = {f"linear.{name}": values for name, values in dense.state_dict().items()}
    save_file(weights, folder / "2_Dense/model.safetensors")


def listed(vectors):
    return [round(value, 7) for vector in vectors for value in vector.flatten().tolist()]


with torch.no_grad():
    torch.manual_seed(1)
    config = BertConfig(
        hidden_size=18, num_attention_heads=2, num_hidden_layers=2, intermediate_size=20, **SIZES
    )
    ids, outputs = write(Path("tiny-bert"), BertModel(config), True, "bert.", torch.float32)
    bert = {
        "ids": ids,
        "pooler": listed(one.pooler_output for one in outputs),
        "first": listed(one.last_hidden_state[0, 0] for one in outputs),
        "mean": listed(one.last_hidden_state[0].mean(0) for one in outputs),
    }
    config = DistilBertConfig(dim=16, n_heads=4, n_layers=2, hidden_dim=24, **SIZES)
    ids, outputs = write(Path("tiny-distilbert"), DistilBertModel(config), False, "", torch.float16)
    dense = torch.nn.Linear(16, 10)
    add_modules(Path("tiny-distilbert"), dense)
    vectors = [dense(one.last_hidden_state[0].amax(0)).tanh() for one in outputs]
    distilled = {"ids": ids, "sentence": listed(one / one.norm() for one in vectors)}
    expected = {"texts": TEXTS, "tiny-bert": bert, "tiny-distilbert": distilled}
    Path("encoders.json").write_text(json.dumps(expected) + "\n")
