"""Writes the golden files that tests/core/pytorch_test.cpp compares the engine with.

Run it with PyTorch and safetensors installed. Each file holds a small network's starting weights
under gatework's names, a ragged batch, and what PyTorch computes from them in double precision:
the logits, the gradients, and the losses and weights of ten Adam steps.
"""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

VOCABULARY = 30
LENGTHS = [5, 1, 9, 3, 9, 2, 7, 4]
LEARNING_RATE = 0.01
EPSILON = 1e-4  # large, so that it matters where it is added


class Model(nn.Module):
    """Embedding, two stacked LSTMs, a hidden dense layer and the logits."""

    def __init__(self, directions: int, activation: nn.Module, logits: int) -> None:
        super().__init__()
        self.directions = directions
        self.embedding = nn.Embedding(VOCABULARY, 6)
        self.lstm = nn.LSTM(6, 5, num_layers=2, bidirectional=directions == 2)
        self.dense1 = nn.Linear(5 * directions, 7)
        self.activation = activation
        self.dense2 = nn.Linear(7, logits)
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("bias_hh"):  # gatework has one bias for each gate
                parameter.requires_grad_(False).zero_()

    def forward(self, texts: list[Tensor]) -> Tensor:
        packed = pack_sequence([self.embedding(text) for text in texts], enforce_sorted=False)
        _, (h, _) = self.lstm(packed)
        final = torch.cat(list(h[-self.directions :]), dim=1)
        logits: Tensor = self.dense2(self.activation(self.dense1(final)))
        return logits

    def export(self, prefix: str, read: Callable[[Tensor], Tensor | None]) -> dict[str, Tensor]:
        """The weights, or their gradients, in gatework's layout."""

        def get(name: str) -> Tensor:
            value = read(self.get_parameter(name))
            assert value is not None
            return torch.atleast_2d(value.detach().t() if "weight" in name else value.detach())

        tensors = {"embedding1.table": get("embedding.weight").t()}
        for layer in (0, 1):
            ends = [f"l{layer}", f"l{layer}_reverse"][: self.directions]
            for ours, theirs, axis in [
                ("input_weights", "weight_ih", 1),
                ("recurrent_weights", "weight_hh", 0),
                ("bias", "bias_ih", 1),
            ]:
                parts = [get(f"lstm.{theirs}_{end}") for end in ends]
                tensors[f"lstm{layer + 1}.{ours}"] = torch.cat(parts, dim=axis)
        for dense in ("dense1", "dense2"):
            tensors[f"{dense}.weights"] = get(f"{dense}.weight")
            tensors[f"{dense}.bias"] = get(f"{dense}.bias")
        return {prefix + name: value.clone() for name, value in tensors.items()}


def loss_of(logits: Tensor, labels: Tensor) -> Tensor:
    if logits.shape[1] == 1:
        return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], labels.double())
    return nn.functional.cross_entropy(logits, labels)


def make_sparse(model: Model, used_tokens: Tensor) -> None:
    """Turns the gradients into the form that SparseAdam takes."""
    for parameter in model.parameters():
        if parameter.grad is not None:
            rows = (
                used_tokens if parameter is model.embedding.weight else torch.arange(len(parameter))
            )
            parameter.grad = torch.sparse_coo_tensor(
                rows[None], parameter.grad[rows], parameter.shape, check_invariants=True
            )


def write(name: str, model: Model, classes: int, sparse: bool) -> None:
    model.double()
    texts = [torch.randint(VOCABULARY, (length,)) for length in LENGTHS]
    labels = torch.arange(len(texts)) % classes
    tensors = {"lengths": torch.tensor(LENGTHS), "tokens": torch.cat(texts), "labels": labels}
    tensors |= model.export("", lambda parameter: parameter)

    logits = model(texts)
    loss_of(logits, labels).backward()
    tensors |= {"logits": logits.detach()} | model.export("gradient.", lambda p: p.grad)

    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    kind = torch.optim.SparseAdam if sparse else torch.optim.Adam
    optimiser = kind(trained, lr=LEARNING_RATE, eps=EPSILON)
    losses = []
    for step in range(10):
        half = slice(step % 2 * 4, step % 2 * 4 + 4)  # so that some embedding rows rest
        optimiser.zero_grad()
        loss = loss_of(model(texts[half]), labels[half])
        loss.backward()
        if sparse:
            make_sparse(model, torch.unique(torch.cat(texts[half])))
        optimiser.step()
        losses.append(loss.item())
    tensors |= {"losses": torch.tensor(losses)} | model.export("trained.", lambda p: p)

    save_file(
        {key: value.float().contiguous() for key, value in tensors.items()},
        Path(__file__).with_name(f"{name}.safetensors"),
        metadata={"torch": torch.__version__},
    )


if __name__ == "__main__":
    torch.manual_seed(0)
    write("binary_adam", Model(2, nn.ReLU(), logits=1), classes=2, sparse=False)
    write("softmax_sparse_adam", Model(1, nn.Sigmoid(), logits=3), classes=3, sparse=True)
