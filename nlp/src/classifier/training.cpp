// A Classifier's training, and the care of the file that it ends in.
#include <filesystem>

#include <fmt/format.h>

#include "gatework/core/digest.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "gatework/nlp/classifier.hpp"

namespace gatework {
namespace {

std::string settings_of(const ModelDescription& model) {
  return fmt::format("{}classes = {}", format_recipe(model.recipe),
                     fmt::join(model.schema.classes, ", "));
}

// `earlier` is the fingerprint of any training that the model has had before.
std::string fingerprint_of(const TrainingData& data, const std::string& earlier) {
  const ModelDescription& model = data.model;
  Digest digest;
  digest.add<char>(fmt::format("{}\n{}\n{}\n{}", earlier, settings_of(model),
                               fmt::join(model.schema.text, "\n"),
                               fmt::join(model.recipe.text.stop_words, "\n")));
  for (const Vocabulary& vocabulary : model.dictionary().vocabularies) {
    for (std::int32_t id = 0; id < vocabulary.size(); ++id) {
      digest.add<char>(vocabulary.word(id));
      digest.add<char>("\n");
    }
  }
  if (data.pretrained) digest.add<float>(data.pretrained->vectors.values);
  for (const EncodedRows* rows : {&data.train, &data.valid, &data.test}) {
    digest.add_examples(rows->view());
  }
  return digest.hex();
}

// Under another dictionary, a token's number would stand for some other word.
void require_own_features(const ModelDescription& own, const ModelDescription& given) {
  const bool has_same_features =
      own.featurizer == given.featurizer ||
      (own.recipe.features == given.recipe.features && own.dictionary() == given.dictionary());
  if (has_same_features && own.schema.classes == given.schema.classes) return;
  throw Error(
      "this data was encoded for another model, with its own vocabulary or classes; make a new "
      "model from it with Classifier::create, or encode the texts for this one with encode_for");
}

// Every rank must call it.
bool as_first_rank_says(Ranks* ranks, bool own) {
  return ranks == nullptr ? own : ranks->gather<int>(std::array{own ? 1 : 0}).front() == 1;
}

}  // namespace

TrainingResult Classifier::train(const TrainingData& data, const TrainingOptions& options) {
  if (models().size() > 1) throw Error("a blend is made of models that are trained already");
  Model& model = ensemble_.models[0];
  require_own_features(model, data.model);
  // The model lets go of its weights meanwhile, or training would have to copy them.
  const std::shared_ptr<Scorer>& scorer = predictors_[0].scorer();
  model.scorer = scorer;
  ensemble_.scorecard.reset();  // which was of other weights
  Learning learning;
  try {
    learning = scorer->train(data, options);
  } catch (...) {
    model.scorer = scorer->replica(*backend_);
    throw;
  }
  model.scorer = scorer->replica(*backend_);
  if (!learning.leaderboard.empty()) {
    model.recipe.find<LearnerSettings>()->kind = learning.leaderboard.front().kind;
  }
  ensemble_.fingerprint = fingerprint_of(data, ensemble_.fingerprint);
  return conclude(std::move(learning), data);
}

TrainingResult Classifier::conclude(Learning learning, const TrainingData& data) {
  TrainingResult result = {std::move(learning), fill_scorecard(std::array{&data})};
  const bool is_only_validated = ensemble_.scorecard && !ensemble_.scorecard->on_test_rows;
  result.warnings = is_only_validated ? ensemble_.scorecard->warnings() : result.test.warnings();
  return result;
}

bool Classifier::adopt_finished(const TrainingData& data, const std::string& path) {
  std::error_code missing;
  if (models()[0].scorer->network() != nullptr &&
      std::filesystem::exists(checkpoint_of(path), missing)) {
    return false;
  }
  if (std::filesystem::file_size(path, missing) == 0 || missing) return false;
  const std::string found =
      SafetensorsFile(path, advice("leave out {} to replace it", {setting::resume.name()}))
          .metadata("fingerprint");
  if (found != fingerprint_of(data, ensemble_.fingerprint)) {
    throw Error(fmt::format(
        "{1} is a finished model {2}, and {0} cannot add to one: it only continues an "
        "interrupted run. To update the model, train on its old rows and the new together; to "
        "replace it, leave out {0}",
        setting::resume.name(), path,
        found.empty() ? "that does not record its data and settings"
                      : "from other data or settings"));
  }
  *this = load(path, *backend_);
  return true;
}

TrainingResult Classifier::train_and_save(const TrainingData& data, const std::string& path,
                                          TrainingOptions options, const PathLock* lock) {
  options.checkpointing.path = checkpoint_of(path);
  options.checkpointing.settings = settings_of(models()[0]);
  const bool leads = options.ranks == nullptr || options.ranks->in_job().rank == 0;
  std::optional<PathLock> own_lock;
  if (leads) check_destination(path);
  if (leads && lock == nullptr) own_lock.emplace(path);
  const bool is_finished = leads && options.checkpointing.resume && adopt_finished(data, path);
  if (as_first_rank_says(options.ranks, is_finished)) {
    TrainingResult result = leads ? conclude({}, data) : TrainingResult{{}, Evaluation(classes())};
    result.was_finished = true;
    return result;
  }
  if (!leads) return train(data, options);

  const bool is_network = models()[0].scorer->network() != nullptr;
  std::optional<ReplacementFile> room;
  if (is_network) room.emplace(path).reserve(file_size() + 4096);
  TrainingResult result = train(data, options);
  room.reset();
  save(path);
  std::error_code harmless;
  if (is_network) std::filesystem::remove(options.checkpointing.path, harmless);
  return result;
}

}  // namespace gatework
