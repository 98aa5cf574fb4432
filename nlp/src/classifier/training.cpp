// A Classifier's training, and the care of the file that it ends in.
#include <fmt/format.h>

#include "gatework/core/digest.hpp"
#include "gatework/kernels/error.hpp"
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

TrainingResult Classifier::train_and_save(const TrainingData& data, const std::string& path,
                                          TrainingOptions options, const PathLock* lock) {
  options.checkpointing.settings = settings_of(models()[0]);
  TrainingResult result = {{}, Evaluation(classes())};
  const bool was_finished =
      train_into_file(path, std::move(options), lock,
                      {.network_bytes = models()[0].scorer->network() == nullptr ? 0 : file_size(),
                       .fingerprint = [&] { return fingerprint_of(data, ensemble_.fingerprint); },
                       .train = [&](const TrainingOptions& all) { result = train(data, all); },
                       .save = [&] { save(path); },
                       .load =
                           [&] {
                             *this = load(path, *backend_);
                             result = conclude({}, data);
                           }});
  result.was_finished = was_finished;
  return result;
}

}  // namespace gatework
