#include "pretrained/bert_weights.hpp"

#include <fmt/core.h>

#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/transformer.hpp"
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

constexpr const char* word_table = "embeddings.word_embeddings.weight";

// A model that was saved with a head has its own name before everything.
SafetensorsFile without_prefix(const SafetensorsFile& file, const BertShape& shape) {
  return file.has(word_table) ? file : file.part(shape.is_distilled ? "distilbert." : "bert.");
}

// The first of the files have older names.
void read_norm(const SafetensorsFile& file, const std::string& name, const ResidualNorm& norm) {
  const bool is_old = file.has(name + ".gamma");
  const Index width = norm.scale.size();
  norm.scale.change().upload(file.copy(name + (is_old ? ".gamma" : ".weight"), {width}));
  norm.shift.change().upload(file.copy(name + (is_old ? ".beta" : ".bias"), {width}));
}

// PyTorch keeps the weights transposed, as [outputs x inputs].
void read_affine(const SafetensorsFile& file, const std::string& name, const Affine& affine) {
  const Matrix weights = affine.weights.change().view();
  const Index inputs = weights.rows;
  const Index outputs = weights.columns;
  const std::vector<float> transposed = file.copy(name + ".weight", {outputs, inputs});
  constexpr Index strip = 16;  // a cache line of each of the rows that are read
  std::vector<float> rows(strip * outputs);
  for (Index first = 0; first < inputs; first += strip) {
    const Matrix part = {rows.data(), std::min(strip, inputs - first), outputs, outputs};
    for (Index column = 0; column < outputs; ++column) {
      for (Index row = 0; row < part.rows; ++row) {
        part.row(row)[column] = transposed[column * inputs + first + row];
      }
    }
    affine.backend.upload(part, weights.row_range(first, part.rows));
  }
  affine.bias.change().upload(file.has(name + ".bias") ? file.copy(name + ".bias", {outputs})
                                                       : std::vector<float>(outputs));
}

// A lone text is all of the first type, so that type's vector is added to every position's.
std::vector<float> read_positions(const SafetensorsFile& file, const BertShape& shape) {
  std::vector<float> values =
      file.copy("embeddings.position_embeddings.weight", {shape.positions, shape.width});
  if (shape.is_distilled) return values;
  const std::string name = "embeddings.token_type_embeddings.weight";
  const Index types = file.shape(name).empty() ? 0 : file.shape(name).front();
  const std::vector<float> type = file.copy(name, {std::max<Index>(types, 1), shape.width});
  for (std::size_t at = 0; at < values.size(); ++at) values[at] += type[at % shape.width];
  return values;
}

void add_embeddings(const SafetensorsFile& file, const BertShape& shape, Network& network) {
  const std::vector<float> words = file.copy(word_table, {shape.vocabulary, shape.width});
  network.add<Embedding>({.width = shape.width}).table().change().upload(words);
  const std::vector<float> positions = read_positions(file, shape);
  const auto& layer = network.add<PositionEmbedding>({shape.positions, shape.epsilon});
  layer.table.change().upload(positions);
  read_norm(file, "embeddings.LayerNorm", layer.norm);
}

}  // namespace

std::unique_ptr<Network> read_bert(const SafetensorsFile& file, const BertShape& shape,
                                   bool first_only, Backend& backend) {
  const SafetensorsFile own = without_prefix(file, shape);
  auto network = std::make_unique<Network>(backend, Input{.vocabulary = shape.vocabulary});
  add_embeddings(own, shape, *network);
  const BlockNames& names = shape.is_distilled ? distilled_names : bert_names;
  for (int number = 0; number < shape.blocks; ++number) {
    const auto& block = network->add<TransformerBlock>(
        {shape.heads, shape.inner_width, shape.epsilon, first_only && number + 1 == shape.blocks});
    const std::string prefix = fmt::format("{}.{}.", names.block, number);
    read_affine(own, prefix + names.query, block.query);
    read_affine(own, prefix + names.key, block.key);
    read_affine(own, prefix + names.value, block.value);
    read_affine(own, prefix + names.mix, block.mix);
    read_norm(own, prefix + names.attention_norm, block.attention_norm);
    read_affine(own, prefix + names.widen, block.widen);
    read_affine(own, prefix + names.narrow, block.narrow);
    read_norm(own, prefix + names.output_norm, block.output_norm);
  }
  return network;
}

void add_pooler(const SafetensorsFile& file, const BertShape& shape, Network& network) {
  const SafetensorsFile own = without_prefix(file, shape);
  if (!own.has("pooler.dense.weight")) {
    throw Error(fmt::format("the encoder has no pooler; pass {}, or mean, or sentence",
                            setting::first_token_output.name()));
  }
  add_dense(own, "pooler.dense", shape.width, network);
  network.add<Tanh>();
}

void add_dense(const SafetensorsFile& file, const std::string& name, int units, Network& network) {
  read_affine(file, name, network.add<Dense>({units}).affine());
}

}  // namespace gatework
