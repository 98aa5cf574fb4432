// Networks as ONNX models of operator set 17.
//
// `to_onnx` is for a network that reads tokens and ends in logits.
// For each input, with its number added to the names from the second one on:
//   tokens   int64 [texts x steps], or [texts x steps x pieces]; -1 stands for nothing
//   lengths  int32 [texts]
// For a bag:
//   bag_rows int64 [texts x entries], likewise; and bag_weights, float, of the same shape
// The output is `probabilities`, float [texts x classes].
#pragma once

#include <map>
#include <string>

#include "gatework/core/network.hpp"

namespace gatework {

// The answer for a text none of whose tokens has any evidence, in place of the network's.
struct OnnxFallback {
  std::vector<float> probabilities;  // of each class; none if the network answers every text
  // For each input of tokens, a value for each row of its embedding. A token has evidence if those
  // of its pieces add up to more than 0. Tokens past a text's length count too.
  std::vector<std::vector<float>> evidence;
};

// `pieces` is the most that a token has, or 0 if the examples have no Lexicon. Throws for a layer
// that has no form in ONNX.
std::string to_onnx(const Network& network, Index pieces, const OnnxFallback& fallback = {});

// For any network with one input of sequences. It takes:
//   x        float [batch x steps x features]; or `tokens`, int64 [batch x steps]
//   lengths  int32 [batch]
//   state    float [batch x Network::state_width()]
// It gives `y`, with a row for each sequence or [batch x steps x width], and `next_state`.
// There is a state only if pieces of a sequence then give what the whole does.
std::string to_onnx_with_state(const Network& network, bool as_probabilities = false);
// It replaces only a file that gatework exported.
void write_onnx(const std::string& model, const std::string& path);

struct OnnxInput {
  std::vector<Index> shape;
  std::vector<std::int64_t> integers;
  std::vector<float> floats;  // for the weights
};

// The name of the tokens of an input, counted from 0.
std::string onnx_tokens_name(Index input);

// Examples as that model takes them, by name.
std::map<std::string, OnnxInput> to_onnx_inputs(const Network& network, Dataset examples,
                                                Index pieces);

}  // namespace gatework
