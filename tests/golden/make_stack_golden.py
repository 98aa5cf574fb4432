"""Writes a stacked bidirectional nn.LSTM, with its outputs and gradients. Run it in this folder."""

import torch
from safetensors.torch import save_file
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

torch.manual_seed(1)
lstm = torch.nn.LSTM(3, 4, num_layers=2, bidirectional=True, batch_first=True)
x = torch.randn(3, 5, 3, requires_grad=True)
lengths = torch.tensor([2, 5, 1])
packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
y = pad_packed_sequence(lstm(packed)[0], batch_first=True)[0]
dy = torch.randn_like(y)
y.backward(dy)
tensors = {"x": x, "lengths": lengths, "y": y, "dy": dy, "dx": x.grad}
for name, values in lstm.named_parameters():
    tensors |= {f"rnn.{name}": values, f"{name}.gradient": values.grad}
save_file({k: v.detach().contiguous() for k, v in tensors.items()}, "pytorch_stack.safetensors")
