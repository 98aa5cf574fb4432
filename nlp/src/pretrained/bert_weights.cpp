#include "pretrained/bert_weights.hpp"

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

struct BlockNames {
  const char *block, *query, *key, *value, *mix, *attention_norm, *widen, *narrow, *output_norm;
};

constexpr BlockNames bert_names = {
    "encoder.layer",        "attention.self.query",   "attention.self.key",
    "attention.self.value", "attention.output.dense", "attention.output.LayerNorm",
    "intermediate.dense",   "output.dense",           "output.LayerNorm"};
constexpr BlockNames distilled_names = {
    "transformer.layer", "attention.q_lin",   "attention.k_lin",
    "attention.v_lin",   "attention.out_lin", "sa_layer_norm",
    "ffn.lin1",          "ffn.lin2",          "output_layer_norm"};

// The first of the files have older names.
TransformerWeights::Norm read_norm(const SafetensorsFile& file, const std::string& name,
                                   Index width, Backend& backend) {
  const bool is_old = file.has(name + ".gamma");
  return {backend, file.copy(name + (is_old ? ".gamma" : ".weight"), {width}),
          file.copy(name + (is_old ? ".beta" : ".bias"), {width})};
}

// A lone text is all of the first type, so that type's vector is added to every position's.
Tensor read_positions(const SafetensorsFile& file, const BertShape& shape, Backend& backend) {
  std::vector<float> values =
      file.copy("embeddings.position_embeddings.weight", {shape.positions, shape.width});
  if (!shape.is_distilled) {
    const std::string name = "embeddings.token_type_embeddings.weight";
    const Index types = file.shape(name).empty() ? 0 : file.shape(name).front();
    const std::vector<float> type = file.copy(name, {std::max<Index>(types, 1), shape.width});
    for (std::size_t at = 0; at < values.size(); ++at) values[at] += type[at % shape.width];
  }
  return tensor_of(backend, values, shape.positions, shape.width);
}

}  // namespace

TransformerWeights::Linear read_linear_layer(const SafetensorsFile& file, const std::string& name,
                                             Index inputs, Index outputs, Backend& backend) {
  const std::vector<float> weights = file.copy(name + ".weight", {outputs, inputs});
  return {backend, weights,
          file.has(name + ".bias") ? file.copy(name + ".bias", {outputs})
                                   : std::vector<float>(outputs)};
}

TransformerWeights read_bert(const SafetensorsFile& file, const BertShape& shape, bool with_pooler,
                             Backend& backend) {
  const std::string table = "embeddings.word_embeddings.weight";
  // A model that was saved with a head has its own name before everything.
  const SafetensorsFile own =
      file.has(table) ? file : file.part(shape.is_distilled ? "distilbert." : "bert.");
  const Index width = shape.width;
  TransformerWeights weights = {
      .heads = shape.heads,
      .epsilon = shape.epsilon,
      .tokens =
          tensor_of(backend, own.copy(table, {shape.vocabulary, width}), shape.vocabulary, width),
      .positions = read_positions(own, shape, backend),
      .embedding_norm = read_norm(own, "embeddings.LayerNorm", width, backend),
      .precision = backend.precision()};
  const BlockNames& names = shape.is_distilled ? distilled_names : bert_names;
  for (Index number = 0; number < shape.blocks; ++number) {
    const std::string prefix = fmt::format("{}.{}.", names.block, number);
    const auto linear = [&](const char* name, Index inputs, Index outputs) {
      return read_linear_layer(own, prefix + name, inputs, outputs, backend);
    };
    weights.blocks.push_back({linear(names.query, width, width), linear(names.key, width, width),
                              linear(names.value, width, width), linear(names.mix, width, width),
                              read_norm(own, prefix + names.attention_norm, width, backend),
                              linear(names.widen, width, shape.inner_width),
                              linear(names.narrow, shape.inner_width, width),
                              read_norm(own, prefix + names.output_norm, width, backend)});
  }
  if (!with_pooler) return weights;
  if (!own.has("pooler.dense.weight")) {
    throw Error(fmt::format("the encoder has no pooler; pass {}, or mean, or sentence",
                            setting::first_token_output.name()));
  }
  weights.finishes.push_back(
      {read_linear_layer(own, "pooler.dense", width, width, backend), Activation::tanh});
  return weights;
}

}  // namespace gatework
