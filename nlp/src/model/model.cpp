#include "gatework/nlp/model.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace gatework {
namespace {

std::string part_name(std::size_t number) { return fmt::format("part{}.", number + 1); }

SafetensorsWriter contents_of(const Model& model) {
  SafetensorsWriter writer;
  writer.set_metadata("recipe", format_recipe(model.recipe));
  write_data_entry(model.schema, model.class_rows, writer);
  writer.add_text("stop_words", fmt::to_string(fmt::join(model.recipe.text.stop_words, "\n")));
  model.dictionary().write(writer);
  model.scorer->write(writer);
  return writer;
}

Model read_model(const SafetensorsFile& file, Backend& backend, const LoadOptions& options) {
  Model model = {{.recipe = parse_recipe(file.metadata("recipe"), file.path() + "'s recipe")}};
  Recipe& recipe = model.recipe;
  // A stored recipe has every key, so one without this was trained when joiners were not skipped.
  if (!file.metadata("recipe").contains("\nskip_joiners = ")) {
    recipe.text.skip_joiners = false;
  }
  read_data_entry(file, model.schema, model.class_rows);
  model.schema.separate_columns = recipe.separates_columns();
  if (model.schema.text.empty()) file.fail("it names no text column");
  for (const auto word : std::views::split(file.text("stop_words"), '\n')) {
    recipe.text.stop_words.emplace_back(std::from_range, word);
  }
  const std::size_t columns = model.schema.separate_columns ? model.schema.text.size() : 1;
  model.featurizer = read_featurizer({file, recipe, columns, backend, options});
  std::unique_ptr<Scorer> scorer = Scorer::create(model, backend);
  scorer->read(file);
  model.scorer = std::move(scorer);
  return model;
}

}  // namespace

Model Model::create(const TrainingData& data, Backend& backend) {
  if (std::ranges::contains(data.model.class_rows, 0)) {
    throw Error("a class has no training rows; choose a split that gives each class some");
  }
  std::unique_ptr<Scorer> scorer = Scorer::create(data.model, backend);
  scorer->initialise(data);
  return {data.model, std::move(scorer)};
}

Precision Model::precision() const {
  const Network* network = scorer->network() != nullptr ? scorer->network() : featurizer->encoder();
  return network == nullptr ? Precision::fp32 : network->precision();
}

SafetensorsWriter Ensemble::contents() const {
  SafetensorsWriter writer;
  for (std::size_t at = 0; at < models.size(); ++at) {
    writer.add_part(models.size() > 1 ? part_name(at) : "", contents_of(models[at]));
  }
  if (models.size() > 1) blend.write(writer, "blend_weights");
  mark_as_model(writer, TaskKind::text, fingerprint);
  if (scorecard) scorecard->write(writer);
  return writer;
}

Ensemble Ensemble::load(const std::string& path, Backend& backend, const LoadOptions& options) {
  const SafetensorsFile file = open_model(path, TaskKind::text);
  Ensemble ensemble = {.scorecard = Scorecard::read(file),
                       .fingerprint = file.metadata("fingerprint")};
  std::vector<Model>& models = ensemble.models;
  if (!file.has("blend_weights")) {
    models.push_back(read_model(file, backend, options));
    return ensemble;
  }
  const Index parts = std::max<Index>(file.floats("blend_weights").size(), 2);
  ensemble.blend = Calibration::read(file, "blend_weights", parts);
  for (Index at = 0; at < parts; ++at) {
    models.push_back(read_model(file.part(part_name(at)), backend, options));
    const DataSchema& own = models.back().schema;
    if (own.classes != models[0].schema.classes || own.separate_columns) {
      file.fail("its parts do not agree");
    }
  }
  return ensemble;
}

}  // namespace gatework
