// Making a Classifier. Its training is in training.cpp, and its predictions are in predicting.cpp.
#include "gatework/nlp/classifier.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

std::vector<const EncodedRows*> part_of(std::span<const TrainingData* const> data,
                                        EncodedRows TrainingData::* part) {
  std::vector<const EncodedRows*> rows;
  for (const TrainingData* own : data) rows.push_back(&(own->*part));
  return rows;
}

}  // namespace

Classifier::Classifier(Ensemble ensemble, Backend& backend)
    : ensemble_(std::move(ensemble)), backend_(&backend) {
  if (models().empty()) throw Error("a classifier needs at least one model");
  for (const Model& model : models()) predictors_.emplace_back(model, backend);
}

Classifier Classifier::blend(std::span<const Classifier* const> parts,
                             std::span<const TrainingData* const> data) {
  if (parts.empty() || parts.size() != data.size())
    throw Error("a blend needs models, and the data of each");
  Ensemble all;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (parts[at]->models().size() > 1 || data[at]->valid.labels != data[0]->valid.labels ||
        parts[at]->schema().separate_columns || data[at]->valid.size() == 0) {
      throw Error("a blend is of single models that read joined columns and share validation rows");
    }
    all.models.push_back(parts[at]->models().front());
  }
  Classifier blend(std::move(all), parts[0]->backend());
  const Votes votes = blend.votes(part_of(data, &TrainingData::valid));
  blend.ensemble_.blend = Calibration::even(votes.voters).fitted(votes, {data[0]->valid.labels});
  blend.fill_scorecard(data);
  return blend;
}

void Classifier::save(const std::string& path) const {
  check_destination(path);
  ensemble_.contents().write(path);
}

Evaluation Classifier::fill_scorecard(std::span<const TrainingData* const> data) {
  Evaluation test = evaluate(part_of(data, &TrainingData::test));
  const bool has_test = data[0]->test.size() > 0;
  if (!has_test && data[0]->valid.size() == 0) return test;
  const Evaluation scored = has_test ? test : evaluate(part_of(data, &TrainingData::valid));
  ensemble_.scorecard = Scorecard::of(scored, has_test);
  return test;
}

Texts Classifier::by_column(std::span<const std::string_view> texts) const {
  if (texts.size() == schema().text.size()) return {texts.begin(), texts.end()};
  if (texts.size() != 1) {
    throw Error(fmt::format(
        "the model reads {}, and was given {} texts for one example; put many examples in a file",
        excerpts(schema().text), texts.size()));
  }
  Texts columns(schema().text.size());
  columns[schema().body_column()] = texts.front();
  return columns;
}

Texts Classifier::by_column(const Example& example, std::string& storage) const {
  if (example.texts.size() == 1) return by_column(example.texts);
  Texts columns(example.texts.begin(), example.texts.end());
  columns.resize(schema().text.size());
  if (example.texts.size() <= columns.size()) return columns;
  storage = fmt::to_string(fmt::join(example.texts.subspan(columns.size() - 1), " "));
  columns.back() = storage;
  return columns;
}

std::size_t Classifier::column_named(std::string_view name) const {
  const std::vector<std::string>& columns = schema().text;
  const auto found = std::ranges::find(columns, unicode::fold(name), unicode::fold);
  if (found != columns.end()) return found - columns.begin();
  throw Error(fmt::format("the model reads {}, and no {}", excerpts(columns), excerpt(name)));
}

std::vector<Index> Classifier::find_columns(const Texts& names) const {
  std::vector<Index> places;
  for (const std::string& column : schema().text) {
    const auto found = std::ranges::find(names, unicode::fold(column), unicode::fold);
    places.push_back(found == names.end() ? -1 : found - names.begin());
  }
  return places;
}

std::string Classifier::name() const {
  return models().size() > 1 ? "blend" : models()[0].recipe.name;
}

const Model* Classifier::recurrent_model() const {
  for (const Model& model : models()) {
    for (const std::string_view kind : cell_names) {
      if (model.recipe.has_layer(kind)) return &model;
    }
  }
  return nullptr;
}

Precision Classifier::precision() const {
  return std::ranges::max_element(models(), {}, &Model::precision)->precision();
}

bool Classifier::can_explain() const {
  return std::ranges::none_of(
      models(), [](const Model& model) { return model.featurizer->encoder() != nullptr; });
}

CleanTexts::CleanTexts(const Texts& texts) : composed_(texts.size()), texts_(texts) {
  for (std::size_t at = 0; at < texts.size(); ++at) {
    texts_[at] = unicode::to_nfc(unicode::trim(texts[at]), composed_[at]);
  }
}

}  // namespace gatework
