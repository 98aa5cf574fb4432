// A classifier's columns and classes in its file.
#include <algorithm>

#include <nlohmann/json.hpp>

#include "gatework/io/model_file.hpp"

namespace gatework {
namespace {

LabelType label_type_named(const SafetensorsFile& file, const std::string& name) {
  const auto* found = std::ranges::find(label_type_names, name);
  if (found == label_type_names.end()) file.fail("its labels are of no known type");
  return static_cast<LabelType>(found - label_type_names.begin());
}

}  // namespace

void read_data_entry(const SafetensorsFile& file, DataSchema& schema,
                     std::vector<std::int64_t>& class_rows) {
  try {
    const nlohmann::json data = nlohmann::json::parse(file.metadata("data"));
    data.at("text_columns").get_to(schema.text);
    data.at("label_column").get_to(schema.label);
    data.at("label_map").get_to(schema.label_map);
    data.at("classes").get_to(schema.classes);
    schema.label_type = label_type_named(file, data.value("label_type", "text"));
    data.at("class_rows").get_to(class_rows);
  } catch (const nlohmann::json::exception&) {
    file.fail("its description of the training data cannot be read");
  }
  if (class_rows.size() < 2 || class_rows.size() != schema.classes.size() ||
      std::ranges::min(class_rows) < 1) {
    file.fail("its classes and their counts do not agree");
  }
}

void write_data_entry(const DataSchema& schema, const std::vector<std::int64_t>& class_rows,
                      SafetensorsWriter& writer) {
  const nlohmann::json data = {{"text_columns", schema.text},
                               {"label_column", schema.label},
                               {"label_map", schema.label_map},
                               {"classes", schema.classes},
                               {"label_type", name_of(schema.label_type)},
                               {"class_rows", class_rows}};
  writer.set_metadata("data", data.dump());
}

}  // namespace gatework
