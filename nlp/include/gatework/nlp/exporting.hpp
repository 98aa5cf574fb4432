// A classifier's network for other programs: as ONNX, or its LSTM weights for PyTorch.
#pragma once

#include "gatework/core/onnx.hpp"
#include "gatework/nlp/classifier.hpp"

namespace gatework {

// FILE.onnx is for one network with embeddings, and has the vocabulary, the labels and the text
// rules beside it as JSON. FILE.safetensors is for an nn.LSTM to load. Returns the files' paths.
std::vector<std::string> export_model(const Classifier& classifier, const std::string& path);

// What the ONNX model takes for these examples.
std::map<std::string, OnnxInput> onnx_inputs(Classifier& classifier,
                                             std::span<const Texts> examples);

}  // namespace gatework
