// One position for each text, whose features are a pretrained transformer's vector.
#include <algorithm>
#include <numeric>

#include "encoding/encoders.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

class VectorEncoder final : public Encoder {
 public:
  VectorEncoder(const Recipe& recipe, const Dictionary& dictionary, Backend& backend)
      : dictionary_(dictionary),
        model_(*dictionary.sentences),
        max_tokens_(std::min(recipe.text.max_tokens, model_.max_tokens)),
        network_(model_.network->replica(backend)) {}

 private:
  [[nodiscard]] std::vector<EncodedRows::Input> empty_inputs() const override { return {{}}; }

  // As word pieces, until `finish`.
  Remarks add_row(const Corpus& corpus, const Vocabulary& forms, std::int64_t row,
                  std::vector<EncodedRows::Input>& inputs) override {
    Remarks remarks;
    const WordPieces& pieces = model_.pieces;
    ids_.assign(1, pieces.opening());
    for (const std::int32_t form : corpus.columns[0].row(row)) {
      const std::size_t before = ids_.size();
      pieces.append(forms.word(form), ids_);
      remarks.is_cut = ids_.size() >= max_tokens_;
      const auto is_known = [&](std::int32_t id) { return id != pieces.unknown(); };
      if (before + 1 < max_tokens_ && !unicode::is_punctuation(forms.word(form)) &&
          std::any_of(ids_.begin() + before, ids_.end(), is_known)) {
        remarks.is_informed = true;
      }
      if (remarks.is_cut) break;
    }
    ids_.resize(std::min(ids_.size(), max_tokens_ - 1));
    ids_.push_back(pieces.closing());
    append(inputs[0].rows.tokens, ids_);
    inputs[0].rows.close_row();
    return remarks;
  }

  void finish(EncodedRows& rows, const TaskProgress& on_progress) override {
    EncodedRows::Input& input = rows.inputs[0];
    input.features.reserve(rows.size() * network_->output().width);
    double tokens = 0;
    for_each_batch(*network_, Examples{input.rows.offsets, input.rows.tokens}, {0, rows.size()},
                   [&] {
                     append(input.features, download(network_->backend(), network_->forward()));
                     tokens += network_->positions();
                     if (on_progress) on_progress("encoding", tokens / input.rows.tokens.size());
                   });
    input.rows.tokens = {};
    std::iota(input.rows.offsets.begin(), input.rows.offsets.end(), 0);
    if (dictionary_.pca) rows.reduce(*dictionary_.pca);
  }

  const Dictionary& dictionary_;
  const SentenceModel& model_;
  std::size_t max_tokens_;
  std::unique_ptr<Network> network_;
  std::vector<std::int32_t> ids_;
};

}  // namespace

std::unique_ptr<Encoder> make_vector_encoder(const Recipe& recipe, const Dictionary& dictionary,
                                             Backend& backend) {
  return std::make_unique<VectorEncoder>(recipe, dictionary, backend);
}

}  // namespace gatework
