#include "examples/label_checks.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

constexpr std::size_t most_doubts = 8;

void doubt_look_alikes(const LabelSet& labels, std::vector<std::string>& doubts) {
  std::map<std::string, std::string> first_of_skeleton;
  for (const std::string& name : labels.classes()) {
    // In a number, the sign and the point are no mere punctuation.
    const std::string skeleton =
        label_value(name, LabelType::real) ? name : unicode::skeleton(name);
    const auto [first, is_new] = first_of_skeleton.try_emplace(skeleton, name);
    if (is_new || skeleton.empty() || doubts.size() == most_doubts) continue;
    const std::string merging = setting::label_map.with(excerpt(name + "=" + first->second));
    doubts.push_back(fmt::format(
        "the labels {} and {} are two classes, but differ only in accents, width or punctuation{}",
        excerpt(first->second), excerpt(name), advice("; to merge them, pass {}", {merging})));
  }
}

// Data sets often give -1 to the rows whose label is withheld. It is also the class of dislike.
void doubt_minus_one(const LabelSet& labels, std::vector<std::string>& doubts) {
  const auto is_class = [&](const char* name) {
    return find_class(labels.classes(), name).has_value();
  };
  if (labels.is_in_memory() || labels.classes().size() != 3 + labels.missing_classes().size())
    return;
  if (!std::ranges::all_of(std::array{"-1", "0", "1"}, is_class)) return;
  doubts.push_back(
      "-1 is a class beside 0 and 1" +
      advice("; if it means that a row has no label, pass {}", {setting::drop_labels.with("-1")}));
}

}  // namespace

void refuse_distinct_labels(const LabelSet& labels, std::string_view sources) {
  constexpr std::int32_t fewest_classes = 6;
  const auto classes = static_cast<std::int32_t>(labels.classes().size());
  std::int64_t rows = 0;
  for (std::int32_t label = 0; label < classes; ++label) rows += labels.rows_of(label);
  if (classes < fewest_classes || classes < 0.75 * rows) return;
  throw Error(fmt::format(
      "{}: the {} rows have {} distinct labels, such as {}, so there are no classes to learn{}",
      sources, rows, classes, excerpts(std::span(labels.classes()).first(3)),
      advice("; name the column of labels with {}", {setting::label.name()})));
}

std::vector<std::string> doubt_labels(const LabelSet& labels) {
  std::vector<std::string> doubts;
  doubt_look_alikes(labels, doubts);
  doubt_minus_one(labels, doubts);
  for (const std::string& label : labels.unmet_drops()) {
    doubts.push_back(
        fmt::format("no row has the label {}, which was to be dropped", excerpt(label)));
  }
  return doubts;
}

}  // namespace gatework
