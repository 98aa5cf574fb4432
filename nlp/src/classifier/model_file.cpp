// A classifier from and to its file. docs/model-file.md describes the format.
#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/core/replacement_file.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "gatework/nlp/classifier.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "gatework";
constexpr const char* format_version = "2";
// It has no type of label and no gaps in its scorecard.
constexpr const char* first_format_version = "1";

template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string join_lines(const Vocabulary& words) {
  std::string text;
  text.reserve(words.bytes() + words.size());
  for (std::int32_t id = 0; id < words.size(); ++id)
    text.append(id == 0 ? "" : "\n").append(words.word(id));
  return text;
}

std::string part_name(std::size_t number) { return fmt::format("part{}.", number + 1); }

std::string vocabulary_name(std::size_t column) { return fmt::format("vocabulary{}", column + 1); }

void check_format(const SafetensorsFile& file) {
  if (file.metadata("format") != format_name) {
    throw Error(fmt::format("{} is a safetensors file, but not a gatework model", file.path()));
  }
  const std::string version(file.metadata("format_version"));
  if (version != format_version && version != first_format_version) {
    throw Error(
        fmt::format("{} has format version {} and this gatework reads up to version {}; use a "
                    "newer gatework",
                    file.path(), excerpt(version), format_version));
  }
  if (!file.has_checksum()) file.fail("it has no checksum");
}

LabelType label_type_named(const SafetensorsFile& file, const std::string& name) {
  const auto* found = std::ranges::find(label_type_names, name);
  if (found == label_type_names.end()) file.fail("its labels are of no known type");
  return static_cast<LabelType>(found - label_type_names.begin());
}

void read_data_entry(const SafetensorsFile& file, ModelDescription& model) {
  try {
    const Json data = Json::parse(file.metadata("data"));
    data.at("text_columns").get_to(model.schema.text);
    data.at("label_column").get_to(model.schema.label);
    data.at("label_map").get_to(model.schema.label_map);
    data.at("classes").get_to(model.schema.classes);
    model.schema.label_type = label_type_named(file, data.value("label_type", "text"));
    data.at("class_rows").get_to(model.class_rows);
  } catch (const Json::exception&) {
    file.fail("its description of the training data cannot be read");
  }
  model.schema.separate_columns = model.recipe.separates_columns();
  if (model.schema.text.empty()) file.fail("it names no text column");
  if (model.class_rows.size() < 2 || model.class_rows.size() != model.schema.classes.size() ||
      std::ranges::min(model.class_rows) < 1) {
    file.fail("its classes and their counts do not agree");
  }
}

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

void read_encoder(const SafetensorsFile& file, const LoadOptions& options, Backend& backend,
                  ModelDescription& model) {
  EncoderRules rules = *model.recipe.encoder;
  if (rules.digest.empty()) file.fail("it does not say which encoder it needs");
  const std::string wanted =
      excerpt(rules.name) + (rules.revision.empty() ? "" : " at " + printable(rules.revision));
  if (!options.encoder.empty() && options.encoder != rules.name) rules.revision.clear();
  rules.name = options.encoder.empty() ? place_of_encoder(rules, file.path()) : options.encoder;
  Dictionary& dictionary = model.dictionary;
  try {
    dictionary.sentences = std::make_shared<SentenceModel>(
        load_sentence_model(rules, backend, model.recipe.precision, options.on_progress));
  } catch (const Error& error) {
    throw Error(fmt::format("{}; {} needs {}", error.what(), printable(file.path()), wanted));
  }
  if (rules.components == 0) return;
  const Index width = dictionary.vector_width();
  dictionary.pca = {file.copy("pca.mean", {width}),
                    file.copy("pca.axes", {rules.components, width}),
                    file.copy("pca.shares", {rules.components})};
}

void read_dictionary(const SafetensorsFile& file, ModelDescription& model) {
  for (std::size_t at = 0; at < (model.schema.separate_columns ? model.schema.text.size() : 1);
       ++at) {
    Vocabulary& vocabulary = model.dictionary.vocabularies.emplace_back();
    for_each_line(file.text(vocabulary_name(at)), [&](std::string_view word) {
      const std::int32_t next_id = vocabulary.size();
      if (vocabulary.add(word) != next_id) file.fail("its vocabulary lists a word twice");
    });
  }
  if (!model.recipe.ngrams.enabled && !model.recipe.tfidf) return;
  const std::span<const float> idf = file.floats("idf");
  if (idf.empty() || (model.recipe.tfidf && std::ssize(idf) != model.dictionary.entries())) {
    file.fail("its table of n-grams has the wrong size");
  }
  model.dictionary.idf.assign(idf.begin(), idf.end());
}

std::optional<Scorecard> read_scorecard(const SafetensorsFile& file) try {
  if (file.metadata("scorecard").empty()) return std::nullopt;
  const Json card = Json::parse(file.metadata("scorecard"));
  const std::vector<std::string> none;
  return Scorecard{card.at("rows"),
                   card.at("accuracy"),
                   card.at("majority_rate"),
                   card.at("on_test_rows"),
                   {card.value("without_rows", none), card.value("never_predicted", none)}};
} catch (const Json::exception&) {
  file.fail("its scorecard cannot be read");
}

}  // namespace

SafetensorsWriter Model::contents() const {
  require_trained();
  const ModelDescription& model = *description_;
  const Dictionary& dictionary = model.dictionary;
  const Json data = {{"text_columns", model.schema.text},
                     {"label_column", model.schema.label},
                     {"label_map", model.schema.label_map},
                     {"classes", model.schema.classes},
                     {"label_type", name_of(model.schema.label_type)},
                     {"class_rows", model.class_rows}};
  SafetensorsWriter writer;
  writer.set_metadata("recipe", format_recipe(recipe()));
  writer.set_metadata("data", data.dump());
  for (std::size_t at = 0; at < dictionary.vocabularies.size(); ++at) {
    writer.add_text(vocabulary_name(at), join_lines(dictionary.vocabularies[at]));
  }
  writer.add_text("stop_words", fmt::to_string(fmt::join(model.recipe.text.stop_words, "\n")));
  if (!dictionary.idf.empty()) writer.add_floats("idf", dictionary.idf);
  if (const auto& pca = dictionary.pca) {
    writer.add_floats("pca.mean", pca->mean);
    writer.add_array("pca.axes", {pca->components(), std::ssize(pca->mean)}, pca->axes);
    writer.add_floats("pca.shares", pca->shares);
  }
  writer.add_array("vote_weights", {std::ssize(vote_weights())}, vote_weights());
  if (network_) writer.add(network_->parameters());
  if (learner_) learner_->write(writer);
  return writer;
}

Model Model::read(const SafetensorsFile& file, Backend& backend, const LoadOptions& options) {
  const auto description = std::make_shared<ModelDescription>(
      ModelDescription{.recipe = parse_recipe(file.metadata("recipe"), file.path() + "'s recipe")});
  Recipe& recipe = description->recipe;
  // A stored recipe has every key, so one without this was trained when joiners were not skipped.
  if (!file.metadata("recipe").contains("\nskip_joiners = ")) {
    recipe.text.skip_joiners = false;
  }
  read_data_entry(file, *description);
  for_each_line(file.text("stop_words"),
                [&](std::string_view word) { recipe.text.stop_words.emplace_back(word); });
  if (recipe.encoder) {
    read_encoder(file, options, backend, *description);
  } else {
    read_dictionary(file, *description);
  }
  Model model(description, backend);
  const Calibration calibration =
      Calibration::read(file, "vote_weights", std::ssize(model.vote_weights()));
  if (model.network_) {
    file.load(model.network_->parameters());
    model.network_->set_calibration(calibration);
  } else {
    model.learner_ = read_learner(*recipe.learner, model.task(), file);
    model.learner_weight_ = calibration.weights().front();
  }
  return model;
}

SafetensorsWriter Classifier::contents() const {
  SafetensorsWriter writer;
  for (std::size_t at = 0; at < models_.size(); ++at) {
    writer.add_part(models_.size() > 1 ? part_name(at) : "", models_[at].contents());
  }
  if (models_.size() > 1) blend_.write(writer, "blend_weights");
  writer.set_metadata("format", format_name);
  if (!fingerprint_.empty()) writer.set_metadata("fingerprint", fingerprint_);
  writer.set_metadata("format_version", format_version);
  if (!scorecard_) return writer;
  const Json card = {{"rows", scorecard_->rows},
                     {"accuracy", scorecard_->accuracy},
                     {"majority_rate", scorecard_->majority_rate},
                     {"on_test_rows", scorecard_->on_test_rows},
                     {"without_rows", scorecard_->gaps.without_rows},
                     {"never_predicted", scorecard_->gaps.never_predicted}};
  writer.set_metadata("scorecard", card.dump());
  return writer;
}

void Classifier::check_destination(const std::string& path) {
  SafetensorsFile::check_replaceable(path, format_name, "a model");
}

Index Classifier::file_size() const { return contents().size(); }

void Classifier::save(const std::string& path) const {
  check_destination(path);
  contents().write(path);
}

Classifier Classifier::load(const std::string& path, Backend& backend, const LoadOptions& options) {
  const SafetensorsFile file(path);
  check_format(file);
  Classifier classifier;
  classifier.scorecard_ = read_scorecard(file);
  classifier.fingerprint_ = file.metadata("fingerprint");
  if (!file.has("blend_weights")) {
    classifier.models_.push_back(Model::read(file, backend, options));
    return classifier;
  }
  const Index parts = std::max<Index>(file.floats("blend_weights").size(), 2);
  classifier.blend_ = Calibration::read(file, "blend_weights", parts);
  for (Index at = 0; at < parts; ++at) {
    classifier.models_.push_back(Model::read(file.part(part_name(at)), backend, options));
    const DataSchema& own = classifier.models_.back().description().schema;
    if (own.classes != classifier.classes() || own.separate_columns) {
      file.fail("its parts do not agree");
    }
  }
  return classifier;
}

}  // namespace gatework
