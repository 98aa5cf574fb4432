// A label is written as text, but may stand for a number or a truth value.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gatework {

// From a label in the data to the class that it stands for.
using LabelMap = std::map<std::string, std::string>;

// Parses a label map, such as "0=real,1=fake", and writes it in that form again.
LabelMap parse_label_map(std::string_view text);
std::string format_label_map(const LabelMap& map);

// The class that a label is a spelling of: they are compared trimmed and case-folded, and 1.0 is 1.
std::optional<std::int32_t> find_class(std::span<const std::string> classes,
                                       std::string_view label);

// As R, pandas, spreadsheets and databases write that a value is missing.
bool means_missing(std::string_view label);

enum class LabelType : std::uint8_t { text, integer, real, boolean };
inline constexpr std::array label_type_names = {"text", "integer", "real", "boolean"};
inline const char* name_of(LabelType type) { return label_type_names[static_cast<int>(type)]; }

// Values of one type compare in the order that a model has its classes in.
using LabelValue = std::variant<std::string, std::int64_t, double, bool>;

// None if the label is not of that type. Numbers are written as in JSON, so 007 is only text.
std::optional<LabelValue> label_value(std::string_view label, LabelType type);

// The narrowest type in which every class has a value of its own.
LabelType label_type_of(std::span<const std::string> classes);

// Orders the classes by value, without the dropped ones, and renumbers the labels to match.
LabelType sort_classes(std::span<const std::int32_t> dropped, bool are_text,
                       std::vector<std::string>& classes, std::span<std::int32_t> labels);

// `setting` is a recipe's: "none", "balanced", or pairs such as "fake=2,real=1".
std::vector<float> weigh_classes(std::string_view setting, std::span<const std::string> classes,
                                 std::span<const std::int64_t> class_rows);

}  // namespace gatework
