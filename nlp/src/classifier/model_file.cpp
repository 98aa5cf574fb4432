// A classifier from and to its file. docs/model-file.md describes the format.
#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/core/replacement_file.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/classifier.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "gatework";
constexpr const char* format_version = "1";

template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string join_lines(const std::vector<std::string>& lines) {
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string vocabulary_name(std::size_t column) { return fmt::format("vocabulary{}", column + 1); }

void check_format(const SafetensorsFile& file) {
  if (file.metadata("format") != format_name) {
    throw Error(fmt::format("{} is a safetensors file, but not a gatework model", file.path()));
  }
  if (file.metadata("format_version") != format_version) {
    throw Error(
        fmt::format("{} has format version {} and this gatework reads version {}; use a "
                    "newer gatework",
                    file.path(), excerpt(file.metadata("format_version")), format_version));
  }
  if (!file.has_checksum()) file.fail("it has no checksum");
}

void read_data_entry(const SafetensorsFile& file, ModelDescription& model) {
  try {
    const Json data = Json::parse(file.metadata("data"));
    data.at("text_columns").get_to(model.schema.text);
    data.at("label_column").get_to(model.schema.label);
    data.at("label_map").get_to(model.schema.label_map);
    data.at("classes").get_to(model.schema.classes);
    data.at("class_rows").get_to(model.class_rows);
  } catch (const Json::exception&) {
    file.fail("its description of the training data cannot be read");
  }
  if (model.class_rows.size() < 2 || model.class_rows.size() != model.schema.classes.size() ||
      std::ranges::min(model.class_rows) < 1) {
    file.fail("its classes and their counts do not agree");
  }
}

void read_dictionary(const SafetensorsFile& file, ModelDescription& model) {
  model.schema.separate_columns = model.recipe.separates_columns();
  if (model.schema.text.empty()) file.fail("it names no text column");
  for (std::size_t at = 0; at < (model.schema.separate_columns ? model.schema.text.size() : 1);
       ++at) {
    Vocabulary& vocabulary = model.dictionary.vocabularies.emplace_back();
    for_each_line(file.text(vocabulary_name(at)), [&](std::string_view word) {
      const std::int32_t next_id = vocabulary.size();
      if (vocabulary.add(word) != next_id) file.fail("its vocabulary lists a word twice");
    });
  }
  if (!model.recipe.ngrams.enabled) return;
  const std::span<const float> idf = file.floats("idf");
  if (idf.empty()) file.fail("its table of n-grams is empty");
  model.dictionary.idf.assign(idf.begin(), idf.end());
}

SafetensorsWriter contents_of(const Classifier& classifier) {
  const ModelDescription& model = classifier.description();
  const Json data = {{"text_columns", model.schema.text},
                     {"label_column", model.schema.label},
                     {"label_map", model.schema.label_map},
                     {"classes", model.schema.classes},
                     {"class_rows", model.class_rows}};
  SafetensorsWriter writer;
  writer.set_metadata("format", format_name);
  writer.set_metadata("format_version", format_version);
  writer.set_metadata("recipe", format_recipe(model.recipe));
  writer.set_metadata("data", data.dump());
  for (std::size_t at = 0; at < model.dictionary.vocabularies.size(); ++at) {
    writer.add_text(vocabulary_name(at), join_lines(model.dictionary.vocabularies[at].words()));
  }
  writer.add_text("stop_words", join_lines(model.recipe.text.stop_words));
  if (model.recipe.ngrams.enabled) writer.add_floats("idf", model.dictionary.idf);
  writer.add_floats("vote_weights", classifier.network().vote_weights());
  writer.add(classifier.network().parameters());
  return writer;
}

// Whole or damaged.
bool may_be_a_model(const std::string& path) {
  try {
    return SafetensorsFile(path).metadata("format") == format_name;
  } catch (const Error&) {
    return SafetensorsFile::starts_like_one(path);
  }
}

}  // namespace

void Classifier::check_destination(const std::string& path) {
  const ReplacementFile trial(path);
  std::error_code missing;
  if (std::filesystem::file_size(path, missing) > 0 && !missing && !may_be_a_model(path)) {
    throw Error(fmt::format(
        "{} exists and is not a model of gatework's; choose another name, or remove it first",
        path));
  }
}

Index Classifier::file_size() const { return contents_of(*this).size(); }

void Classifier::save(const std::string& path) const {
  check_destination(path);
  contents_of(*this).write(path);
}

Classifier Classifier::load(const std::string& path, Backend& backend) {
  const SafetensorsFile file(path);
  check_format(file);
  ModelDescription model = {.recipe = parse_recipe(file.metadata("recipe"), path + "'s recipe")};
  read_data_entry(file, model);
  for_each_line(file.text("stop_words"),
                [&](std::string_view word) { model.recipe.text.stop_words.emplace_back(word); });
  read_dictionary(file, model);
  Classifier classifier(std::move(model), backend);
  file.load(classifier.network_->parameters());
  const std::span<const float> votes = file.floats("vote_weights");
  classifier.network_->set_vote_weights({votes.begin(), votes.end()});
  return classifier;
}

}  // namespace gatework
