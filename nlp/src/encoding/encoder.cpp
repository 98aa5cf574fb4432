#include "gatework/nlp/encoder.hpp"

#include <algorithm>

#include "encoding/encoders.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

[[noreturn]] void refuse_to_explain() {
  throw Error(
      "this model cannot be explained: its words go through a frozen encoder, which gatework runs "
      "only forward");
}

}  // namespace

std::unique_ptr<Encoder> Encoder::create(const Recipe& recipe, const Dictionary& dictionary,
                                         Backend* backend) {
  if (recipe.encoder) return make_vector_encoder(recipe, dictionary, *backend);
  return (recipe.tfidf ? make_tfidf_encoder : make_token_encoder)(recipe, dictionary);
}

EncodedRows Encoder::encode(const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows, const TaskProgress& on_progress) {
  EncodedRows encoded = {empty_inputs()};
  for (const std::int64_t row : rows) {
    const Remarks remarks = add_row(corpus, forms, row, encoded.inputs);
    encoded.labels.push_back(corpus.labels[row]);
    encoded.is_informed.push_back(remarks.is_informed);
    encoded.is_cut.push_back(remarks.is_cut);
    if (!corpus.passages.empty()) encoded.passages.push_back(corpus.passages[row]);
  }
  finish(encoded, on_progress);
  return encoded;
}

Encoder::Trace Encoder::trace(const Corpus& /*corpus*/, const Vocabulary& /*forms*/,
                              std::size_t /*column*/) {
  refuse_to_explain();
}

std::vector<std::vector<float>> Encoder::spread(const Corpus& /*corpus*/,
                                                const Vocabulary& /*forms*/,
                                                const EncodedRows& /*encoded*/,
                                                const std::vector<std::vector<float>>& /*shares*/) {
  refuse_to_explain();
}

std::vector<std::vector<float>> no_shares(const Corpus& corpus) {
  std::vector<std::vector<float>> shares;
  shares.reserve(corpus.columns.size());
  for (const TokenRows& column : corpus.columns) shares.emplace_back(column.row(0).size());
  return shares;
}

std::vector<Examples> EncodedRows::view() const {
  std::vector<Examples> examples;
  examples.reserve(inputs.size());
  for (const auto& [rows, features, weights, lexicon] : inputs) {
    examples.push_back({.offsets = rows.offsets,
                        .tokens = rows.tokens,
                        .features = features,
                        .labels = labels,
                        .lexicon = lexicon.get(),
                        .weights = weights});
  }
  return examples;
}

std::int64_t EncodedRows::count_cut() const { return std::ranges::count(is_cut, true); }

void EncodedRows::reduce(const Pca& pca) {
  const Index width = std::ssize(pca.mean);
  LargeVector<float> reduced(size() * pca.components());
  pca.apply({inputs[0].features.data(), size(), width, width}, reduced.data());
  inputs[0].features = std::move(reduced);
}

}  // namespace gatework
