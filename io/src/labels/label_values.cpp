// The numbers and truth values that labels stand for, and the order and weights of classes.
#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/io/labels.hpp"
#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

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

LabelType sort_classes(std::span<const std::int32_t> dropped, bool are_text,
                       std::vector<std::string>& classes, std::span<std::int32_t> labels) {
  const std::vector<std::string> names = classes;
  for (const std::int32_t label : dropped) std::erase(classes, names[label]);
  const LabelType type = are_text ? LabelType::text : label_type_of(classes);
  std::ranges::sort(classes, {}, [&](const std::string& name) { return label_value(name, type); });
  std::vector<std::int32_t> places(names.size());
  std::ranges::transform(names, places.begin(), [&](const std::string& name) {
    return std::ranges::find(classes, name) - classes.begin();
  });
  for (std::int32_t& label : labels) label = places[label];
  return type;
}

std::vector<float> weigh_classes(std::string_view setting, std::span<const std::string> classes,
                                 std::span<const std::int64_t> class_rows) try {
  if (setting == "none") return {};
  std::vector<float> weights(classes.size(), 1);
  if (setting == "balanced") {
    const double rows = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
    std::ranges::transform(class_rows, weights.begin(),
                           [&](std::int64_t own) { return rows / classes.size() / own; });
    return weights;
  }
  for (const auto& [label, text] : parse_label_map(setting)) {
    const std::optional<std::int32_t> found = find_class(classes, label);
    const float weight = parse_number<float>(text).value_or(0);
    const bool valid = found && weight > 0 && weight <= 1e6;
    if (!valid) throw Error(label);
    weights[*found] = weight;
  }
  return weights;
} catch (const Error&) {
  throw Error(fmt::format(
      "training.class_weights is {}; it must be none, balanced, or pairs such as fake=2,real=0.5 "
      "with weights above 0 for some of the classes {}",
      excerpt(setting), excerpts(classes)));
}

}  // namespace gatework
