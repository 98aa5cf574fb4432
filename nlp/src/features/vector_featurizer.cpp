// One position for each text, whose features are a pretrained encoder's vector.
#include <algorithm>
#include <filesystem>
#include <numeric>

#include <fmt/core.h>

#include "features/kinds.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/wording.hpp"
#include "gatework/nlp/sentence_model.hpp"

namespace gatework {
namespace {

// Puts each row's principal components in the place of its vector.
void reduce(const Pca& pca, EncodedRows& rows) {
  const Index width = std::ssize(pca.mean);
  LargeVector<float> reduced(rows.size() * pca.components());
  pca.apply({rows.inputs[0].features.data(), rows.size(), width, width}, reduced.data());
  rows.inputs[0].features = std::move(reduced);
}

class VectorWorkspace final : public Featurizer::Workspace {
 public:
  VectorWorkspace(const SentenceModel& model, int max_tokens, const Pca* pca, Backend& backend)
      : pieces_(model.pieces),
        max_tokens_(std::min(max_tokens, model.max_tokens)),
        pca_(pca),
        network_(model.network->replica(backend)) {}

  EncodedRows encode(const ChosenRows& rows, const TaskProgress& on_progress) override {
    EncodedRows encoded = start_encoding(rows);
    TokenRows pieces;
    for (Index at = 0; at < encoded.size(); ++at) append_pieces(rows, at, pieces, encoded);

    EncodedRows::Input& input = encoded.inputs.emplace_back();
    input.rows.offsets.resize(encoded.size() + 1);
    std::ranges::iota(input.rows.offsets, 0);
    input.features.reserve(encoded.size() * network_->output().width);
    double positions = 0;
    for_each_batch(*network_, Examples{pieces.offsets, pieces.tokens}, {0, encoded.size()}, [&] {
      append(input.features, download(network_->backend(), network_->forward()));
      positions += network_->positions();
      if (on_progress) on_progress("encoding", positions / pieces.tokens.size());
    });
    if (pca_ != nullptr) reduce(*pca_, encoded);
    return encoded;
  }

  TokenTrace trace(const ChosenRows&, std::size_t) override { refuse_to_explain(); }
  Shares spread(const ChosenRows&, const EncodedRows&, const Shares&) override {
    refuse_to_explain();
  }

 private:
  [[noreturn]] static void refuse_to_explain() {
    throw Error(
        "this model cannot be explained: its words go through a frozen encoder, which gatework "
        "runs "
        "only forward");
  }

  void append_pieces(const ChosenRows& rows, Index at, TokenRows& pieces, EncodedRows& encoded) {
    ids_.assign(1, pieces_.opening());
    for (const std::int32_t form : rows.corpus.columns[0].row(rows.numbers[at])) {
      const std::size_t before = ids_.size();
      pieces_.append(rows.forms.word(form), ids_);
      const auto is_known = [&](std::int32_t id) { return id != pieces_.unknown(); };
      if (before + 1 < max_tokens_ && !unicode::is_punctuation(rows.forms.word(form)) &&
          std::any_of(ids_.begin() + before, ids_.end(), is_known)) {
        encoded.is_informed[at] = true;
      }
      encoded.is_cut[at] = ids_.size() >= max_tokens_;
      if (encoded.is_cut[at]) break;
    }
    ids_.resize(std::min(ids_.size(), max_tokens_ - 1));
    ids_.push_back(pieces_.closing());
    append(pieces.tokens, ids_);
    pieces.close_row();
  }

  const WordPieces& pieces_;
  std::size_t max_tokens_;
  const Pca* pca_;
  std::unique_ptr<Network> network_;
  std::vector<std::int32_t> ids_;
};

class VectorFeaturizer final : public Featurizer {
 public:
  VectorFeaturizer(SentenceModel model, int max_tokens, std::optional<Pca> pca)
      : Featurizer({.pca = std::move(pca)}), model_(std::move(model)), max_tokens_(max_tokens) {}

  [[nodiscard]] std::unique_ptr<Workspace> workspace(Backend* backend) const override {
    if (backend == nullptr) throw Error("a model with an [encoder] needs a Backend");
    const std::optional<Pca>& pca = dictionary().pca;
    return std::make_unique<VectorWorkspace>(model_, max_tokens_, pca ? &*pca : nullptr, *backend);
  }
  [[nodiscard]] std::vector<Input> inputs() const override {
    const std::optional<Pca>& pca = dictionary().pca;
    return {{.features = pca ? pca->components() : encoder()->output().width}};
  }
  [[nodiscard]] const Network* encoder() const override { return model_.network.get(); }

 private:
  SentenceModel model_;
  int max_tokens_;
};

// A folder is looked for as it was named in training, and then beside the model.
std::string place_of_encoder(const EncoderRules& rules, const std::string& model_path) {
  namespace fs = std::filesystem;
  if (!rules.revision.empty()) return rules.name;
  for (const fs::path& folder :
       {fs::path(rules.name), fs::path(model_path).parent_path() / rules.name}) {
    std::error_code unreadable;
    if (fs::is_directory(folder, unreadable)) return folder;
  }
  throw Error(
      fmt::format("{} needs the encoder that was in the folder {}; say where it is now with {}",
                  printable(model_path), excerpt(rules.name), setting::moved_encoder.name()));
}

SentenceModel find_encoder(EncoderRules rules, const StoredFeatures& stored) {
  const auto& [moved_to, on_progress] = stored.options;
  if (rules.digest.empty()) stored.file.fail("it does not say which encoder it needs");
  const std::string wanted =
      excerpt(rules.name) + (rules.revision.empty() ? "" : " at " + printable(rules.revision));
  if (!moved_to.empty() && moved_to != rules.name) rules.revision.clear();
  rules.name = moved_to.empty() ? place_of_encoder(rules, stored.file.path()) : moved_to;
  try {
    return load_sentence_model(rules, stored.backend, stored.recipe.precision, on_progress);
  } catch (const Error& error) {
    throw Error(
        fmt::format("{}; {} needs {}", error.what(), printable(stored.file.path()), wanted));
  }
}

}  // namespace

FittedFeatures fit_kind(EncoderRules& rules, const FeatureFit& job) {
  Backend& backend = *job.options.backend;
  SentenceModel model =
      load_sentence_model(rules, backend, job.recipe.precision, job.options.on_progress);
  int& max_tokens = job.recipe.text.max_tokens;
  max_tokens = std::min(max_tokens, std::max(model.max_tokens, 3));

  // Before the long work of encoding, all that could be wrong with the settings is tried.
  const Index width = model.network->output().width;
  if (rules.components > width) {
    throw Error(fmt::format("encoder.components is {}, but the encoder's vectors are only {} wide",
                            rules.components, width));
  }
  if (job.recipe.find<Layers>() != nullptr)
    build_network(job.recipe, {{.features = width}}, backend);

  EncodedRows rows = VectorWorkspace(model, max_tokens, nullptr, backend)
                         .encode(job.rows, progress_of(job.options.on_progress, "training"));
  std::optional<Pca> pca;
  if (rules.components > 0) {
    pca = Pca::fit({rows.inputs[0].features.data(), rows.size(), width, width}, rules.components);
    reduce(*pca, rows);
  }
  const auto featurizer = std::make_shared<VectorFeaturizer>(std::move(model), max_tokens, pca);
  return {featurizer, featurizer->workspace(&backend), std::move(rows)};
}

std::shared_ptr<Featurizer> read_kind(const EncoderRules& rules, const StoredFeatures& stored) {
  SentenceModel model = find_encoder(rules, stored);
  const Index width = model.network->output().width;
  std::optional<Pca> pca;
  if (rules.components > 0) {
    pca = {stored.file.copy("pca.mean", {width}),
           stored.file.copy("pca.axes", {rules.components, width}),
           stored.file.copy("pca.shares", {rules.components})};
  }
  return std::make_shared<VectorFeaturizer>(std::move(model), stored.recipe.text.max_tokens, pca);
}

}  // namespace gatework
