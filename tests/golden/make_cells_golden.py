"""Writes a stacked bidirectional nn.LSTM, nn.GRU and nn.RNN, and what each computes from a given
state in double precision: outputs, gradients and ten steps of Adam. Run it in this folder.
"""

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

HIDDEN = 4


def trial(title: str) -> dict[str, Tensor]:
    module = getattr(torch.nn, title)(3, HIDDEN, 2, bidirectional=True, batch_first=True).double()
    lengths = torch.tensor([2, 5, 1])
    x = torch.randn(3, 5, 3).double().requires_grad_()
    first = torch.randn(2 if title == "LSTM" else 1, 4, 3, HIDDEN).double().requires_grad_()

    def run() -> tuple[Tensor, Tensor]:
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        y, last = module(packed, tuple(first) if title == "LSTM" else first[0])
        states = torch.stack(last) if title == "LSTM" else last[None]
        return pad_packed_sequence(y, batch_first=True)[0], states

    y, last = run()
    dy, d_last = torch.randn_like(y), torch.randn_like(last)
    ((y * dy).sum() + (last * d_last).sum()).backward()
    tensors = {"x": x, "lengths": lengths, "first": first, "y": y, "last": last}
    tensors |= {"dy": dy, "d_last": d_last, "dx": x.grad.clone(), "d_first": first.grad.clone()}
    for name, values in module.named_parameters():
        tensors |= {name: values.clone(), f"gradient({name})": values.grad.clone()}

    adam = torch.optim.Adam(module.parameters(), lr=0.01)
    losses = []
    for step in range(1, 11):
        adam.zero_grad()
        y, last = run()
        loss = ((y - dy).square().sum() + last.square().sum()) / 2
        loss.backward()
        for name, values in module.named_parameters():
            if name.startswith("bias_hh"):  # gatework has a second bias only inside a reset gate
                values.grad[: 2 * HIDDEN if title == "GRU" else None] = 0
        adam.param_groups[0]["eps"] = 1e-7 / (1 - 0.999**step) ** 0.5  # as gatework adds it
        adam.step()
        losses.append(loss.item())
    tensors |= {"losses": torch.tensor(losses), "trained_y": run()[0]}
    return {f"{title}.{name}": one.detach().float().contiguous() for name, one in tensors.items()}


torch.manual_seed(1)
save_file(trial("LSTM") | trial("GRU") | trial("RNN"), "pytorch_cells.safetensors")
