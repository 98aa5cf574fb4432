// The numbers and truth values that labels stand for.
#include <set>

#include <re2/re2.h>

#include "gatework/io/number.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/nlp/labels.hpp"

namespace gatework {

std::optional<LabelValue> label_value(std::string_view label, LabelType type) {
  if (type == LabelType::text) return std::string(label);
  if (type == LabelType::boolean) {
    const std::string word = unicode::fold(label);
    if (word != "true" && word != "false") return std::nullopt;
    return word == "true";
  }
  static const RE2 json_number(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  if (!RE2::FullMatch({label.data(), label.size()}, json_number)) return std::nullopt;
  if (type == LabelType::integer) return parse_number<std::int64_t>(label);
  // A double would change the last digits of a longer whole number.
  const bool is_whole = label.find_first_of(".eE") == std::string_view::npos;
  if (is_whole && label.size() > 15) return std::nullopt;
  return parse_number<double>(label);
}

LabelType label_type_of(std::span<const std::string> classes) {
  for (const LabelType type : {LabelType::boolean, LabelType::integer, LabelType::real}) {
    std::set<LabelValue> values;
    for (const std::string& label : classes) {
      if (const auto value = label_value(label, type)) values.insert(*value);
    }
    if (values.size() == classes.size()) return type;
  }
  return LabelType::text;
}

}  // namespace gatework
