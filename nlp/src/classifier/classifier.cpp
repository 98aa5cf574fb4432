#include "gatework/nlp/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include <fmt/format.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

NetworkSizes sizes_of(const ModelDescription& model) {
  NetworkSizes sizes = {.ngram_rows = std::ssize(model.dictionary.idf),
                        .classes = std::ssize(model.schema.classes)};
  for (const Vocabulary& vocabulary : model.dictionary.vocabularies) {
    sizes.vocabularies.push_back(std::max(vocabulary.size(), 1));  // a column may be all blank
  }
  return sizes;
}

// A word without a vector keeps its random start, or is zero if it could never learn.
void place_vectors(const WordVectors& vectors, std::span<const std::int32_t> word_of,
                   Parameter& table) {
  std::vector<float> values = table.values().download();
  if (!table.settings().trainable) std::ranges::fill(values, 0.0F);
  for (std::size_t entry = 0; entry < word_of.size(); ++entry) {
    if (word_of[entry] == Vocabulary::unknown) continue;
    std::ranges::copy(vectors.of(word_of[entry]), &values[entry * vectors.width]);
  }
  table.change().upload(values);
}

std::size_t count_tokens(const Corpus& corpus) {
  std::size_t tokens = 0;
  for (const TokenRows& column : corpus.columns) tokens += column.tokens.size();
  return tokens;
}

}  // namespace

Classifier::Classifier(ModelDescription description, Backend& backend)
    : description_(std::make_unique<ModelDescription>(std::move(description))),
      reading_(std::make_unique<Reading>(*description_)),
      network_(build_network(description_->recipe, sizes_of(*description_), backend)) {}

Classifier Classifier::create(const TrainingData& data, Backend& backend) {
  Classifier classifier(data.model, backend);
  Parameters& parameters = classifier.network_->parameters();
  parameters.initialise(data.model.recipe.training.seed);
  for (std::size_t at = 0; data.pretrained && at < data.pretrained->word_of.size(); ++at) {
    place_vectors(data.pretrained->vectors, data.pretrained->word_of[at],
                  parameters[fmt::format("embedding{}.table", at + 1)]);
  }
  return classifier;
}

std::vector<EpochReport> Classifier::train(const TrainingData& data,
                                           const TrainingObserver& observer,
                                           const Checkpointing& checkpointing) {
  return gatework::train(*network_, data.train.view(), data.valid.view(),
                         description_->recipe.training, observer, checkpointing);
}

std::vector<EpochReport> Classifier::train_and_save(const TrainingData& data,
                                                    const std::string& path, bool resume,
                                                    const TrainingObserver& observer) {
  check_destination(path);
  auto room = std::make_unique<ReplacementFile>(path);
  room->reserve(file_size() + 4096);
  const Checkpointing checkpointing = {
      checkpoint_of(path), resume,
      fmt::format("{}classes = {}", format_recipe(description_->recipe),
                  fmt::join(classes(), ", "))};
  std::vector<EpochReport> history = train(data, observer, checkpointing);
  room.reset();
  save(path);
  std::error_code harmless;
  std::filesystem::remove(checkpointing.path, harmless);
  return history;
}

EncodedRows Classifier::encode(const Corpus& corpus) {
  constexpr std::int32_t most_forms = 500'000;  // bounds the memory of an endless stream
  const Vocabulary& forms = reading_->tokenizer.forms();
  EncodedRows rows = reading_->encoder.encode(corpus, forms, all_rows(corpus));
  if (forms.size() > most_forms || forms.bytes() > std::size_t{32} * most_forms) {
    reading_ = std::make_unique<Reading>(*description_);
  }
  return rows;
}

std::vector<Prediction> Classifier::predict(const EncodedRows& rows) {
  const std::vector<float> all = predict_probabilities(*network_, rows.view());
  if (!std::ranges::all_of(all, [](float value) { return std::isfinite(value); })) {
    throw Error("the model's scores are not numbers; train it again with a lower learning rate");
  }
  const std::vector<std::int64_t>& class_rows = description_->class_rows;
  const double training_rows = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
  std::vector<Prediction> predictions(rows.size());
  for (Index row = 0; row < rows.size(); ++row) {
    Prediction& prediction = predictions[row];
    std::vector<float>& probabilities = prediction.probabilities;
    prediction.uninformed = !rows.is_informed[row];
    prediction.cut = rows.is_cut[row] && !description_->recipe.ngrams.enabled;
    for (std::size_t k = 0; k < class_rows.size(); ++k) {
      probabilities.push_back(prediction.uninformed ? class_rows[k] / training_rows
                                                    : all[row * class_rows.size() + k]);
    }
    prediction.label = std::ranges::max_element(probabilities) - probabilities.begin();
  }
  return predictions;
}

Prediction Classifier::predict(std::span<const std::string_view> texts) {
  const DataSchema& schema = description_->schema;
  if (texts.size() != 1 && texts.size() != schema.text.size()) {
    throw Error(fmt::format(
        "the model reads {}, and was given {} texts for one example; put many examples in a file",
        excerpts(schema.text), texts.size()));
  }
  // As a file's reader would give them.
  std::vector<std::string_view> columns(std::max<std::size_t>(schema.text.size(), 1));
  std::vector<std::string> composed(texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at) {
    columns[texts.size() == 1 ? schema.body_column() : at] =
        unicode::to_nfc(unicode::trim(texts[at]), composed[at]);
  }
  Corpus corpus;
  corpus.add({.texts = columns}, reading_->tokenizer, schema.separate_columns);
  return std::move(predict(encode(corpus)).front());
}

ReadReport Classifier::stream(const std::vector<std::string>& sources, ReadOptions options,
                              ReadPurpose purpose,
                              const std::function<void(const EncodedRows&)>& use) {
  options.model = description_->schema;
  ExampleReader reader(sources, options, purpose);
  constexpr std::size_t token_budget = 1 << 19;
  constexpr Index row_budget = 4096;
  std::int64_t cut_rows = 0;
  for (bool more = true; more;) {
    Corpus corpus;
    while (count_tokens(corpus) < token_budget && corpus.size() < row_budget) {
      const Example* example = reader.next();
      more = example != nullptr;
      if (!more) break;
      corpus.add(*example, reading_->tokenizer, options.model.separate_columns);
      if (purpose == ReadPurpose::eval) corpus.passages.push_back(passage_of(*example));
    }
    const EncodedRows rows = encode(corpus);
    use(rows);
    cut_rows += std::ranges::count(rows.is_cut, true);
  }
  if (purpose == ReadPurpose::eval) reader.require_usable_rows();
  ReadReport report = reader.report();
  report.cut_rows = cut_rows;
  report.rest_is_read = description_->recipe.ngrams.enabled;
  return report;
}

ReadReport Classifier::predict(const std::vector<std::string>& sources, const ReadOptions& options,
                               const std::function<void(const Prediction&)>& use) {
  return stream(sources, options, ReadPurpose::predict,
                [&](const EncodedRows& rows) { std::ranges::for_each(predict(rows), use); });
}

void Classifier::add_outcomes(const EncodedRows& rows, Evaluation& evaluation) {
  const std::vector<Prediction> predictions = predict(rows);
  for (Index row = 0; row < rows.size(); ++row) {
    evaluation.add(predictions[row], rows.labels[row],
                   rows.passages.empty() ? nullptr : &rows.passages[row]);
  }
}

Evaluation Classifier::evaluate(const std::vector<std::string>& sources,
                                const ReadOptions& options) {
  Evaluation evaluation(classes());
  evaluation.report = stream(sources, options, ReadPurpose::eval,
                             [&](const EncodedRows& rows) { add_outcomes(rows, evaluation); });
  return evaluation;
}

Evaluation Classifier::evaluate(const EncodedRows& rows) {
  Evaluation evaluation(classes());
  add_outcomes(rows, evaluation);
  return evaluation;
}

}  // namespace gatework
