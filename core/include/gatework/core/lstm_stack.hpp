// Stacked recurrent layers on sequences of numbers, as PyTorch's nn.LSTM, nn.GRU and nn.RNN are,
// and their weights under its names. All that is said here of LSTMs holds for the other two cells.
#pragma once

#include <map>
#include <string>

#include "gatework/core/network.hpp"
#include "gatework/core/safetensors.hpp"

namespace gatework {

struct StackShape {
  int inputs = 0;
  int hidden = 0;
  int layers = 1;
  bool bidirectional = false;
  Cell cell = Cell::lstm;
};

// With an output at every step. Its parameters have no values yet.
std::unique_ptr<Network> build_lstm_stack(Backend& backend, const StackShape& shape);

struct Array {
  std::vector<Index> shape;
  std::vector<float> values;
};

// By names such as "weight_ih_l0" and "bias_hh_l1_reverse".
using StateDict = std::map<std::string, Array>;

// Of a network's LSTM layers, which must be such as one nn.LSTM could hold. PyTorch has two biases
// where gatework has their sum: the second is given as zero, but for a GRU's `reset_bias`.
StateDict export_lstms(const Network& network);
// Their gradients, in the same form. Each of the two biases has the gradient of the sum.
StateDict export_lstm_gradients(Network& network);
// Takes the state's `plain_weights`. Missing biases count as zero; if there is none at all, they
// are then neither trained nor exported, so make any optimiser afterwards. Throws if anything else
// is missing, or has the wrong shape.
void import_lstms(const StateDict& state, Network& network);

// Works out each weight that PyTorch keeps in parts: after pruning, weight_norm or weight dropout.
// Throws for parts that it cannot put together.
StateDict plain_weights(StateDict state);
// Of plain weights. Throws unless they are an nn.LSTM's, an nn.GRU's or an nn.RNN's.
StackShape shape_of(const StateDict& state);

// The plain weights of the one nn.LSTM in a file, whatever the prefix of their names; or of the one
// that has this prefix.
StateDict read_state_dict(const std::string& path, const std::string& prefix = "");
// It replaces only a file that it wrote.
void write_state_dict(const StateDict& state, const std::string& path);

}  // namespace gatework
