#include "examples/labels.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

constexpr std::size_t max_classes = 1000;
constexpr std::int64_t most_rows_of_rare_class = 2;
constexpr std::int64_t fewest_rows_of_large_class = 100;

// Trimmed and case-folded, with "1" for "1.0".
std::string canonical_label(std::string_view spelling) {
  std::string label = unicode::fold(spelling);
  const std::size_t digits = label.starts_with('-') ? 1 : 0;
  const std::size_t point = label.find_first_not_of("0123456789", digits);
  if (point != std::string::npos && point > digits && label[point] == '.' &&
      label.find_first_not_of('0', point + 1) == std::string::npos) {
    label.resize(point);
  }
  return label;
}

void add_mapping(LabelMap& map, std::string_view from, std::string_view to) {
  const std::string target = canonical_label(to);
  if (map.try_emplace(canonical_label(from), target).first->second != target) {
    throw Error(fmt::format("--label-map gives {} two meanings; keep one", excerpt(from)));
  }
}

}  // namespace

LabelMap parse_label_map(std::string_view text) {
  LabelMap map;
  while (!text.empty()) {
    const std::string_view entry = text.substr(0, text.find(','));
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos || unicode::trim(entry.substr(0, equals)).empty() ||
        unicode::trim(entry.substr(equals + 1)).empty()) {
      throw Error(
          fmt::format("--label-map takes pairs such as 0=real,1=fake, not {}", excerpt(entry)));
    }
    add_mapping(map, entry.substr(0, equals), entry.substr(equals + 1));
    text.remove_prefix(std::min(entry.size() + 1, text.size()));
  }
  return map;
}

LabelSet::LabelSet(const ReadOptions& options)
    : closed_(!options.model.classes.empty()),
      classes_(options.model.classes),
      tallies_(classes_.size()) {
  const LabelMap& map = options.label_map.empty() ? options.model.label_map : options.label_map;
  for (const auto& [from, to] : map) add_mapping(map_, from, to);
}

std::int32_t LabelSet::count(std::string_view spelling, std::string_view file, std::int64_t line) {
  const std::int32_t known = spellings_.add(spelling);
  if (known == std::ssize(class_of_spelling_)) {
    class_of_spelling_.push_back(class_of(spelling, file, line));
  }
  const std::int32_t label = class_of_spelling_[known];
  Tally& tally = tallies_[label];
  if (++tally.rows <= most_rows_of_rare_class) {
    tally.first_places += fmt::format("{}{}:{}", tally.rows > 1 ? " and " : "", file, line);
  }
  return label;
}

std::int32_t LabelSet::class_of(std::string_view spelling, std::string_view file,
                                std::int64_t line) {
  std::string name = canonical_label(spelling);
  if (const auto mapped = map_.find(name); mapped != map_.end()) name = mapped->second;
  const auto label =
      static_cast<std::int32_t>(std::ranges::find(classes_, name) - classes_.begin());
  if (label < std::ssize(classes_)) return label;

  if (closed_) {
    throw Error(fmt::format(
        "{}:{}: the label {} is not one of the model's classes, which are {}; rename it with "
        "--label-map OLD=NEW",
        file, line, excerpt(name), excerpts(classes_)));
  }
  if (classes_.size() == max_classes) {
    throw Error(fmt::format(
        "{}:{}: the label {} makes more classes than the limit of 1,000; check that --label "
        "names the right column",
        file, line, excerpt(name)));
  }
  classes_.push_back(name);
  tallies_.emplace_back();
  return label;
}

std::vector<std::int32_t> LabelSet::rare_classes() const {
  const auto is_large = [](const Tally& tally) { return tally.rows >= fewest_rows_of_large_class; };
  std::vector<std::int32_t> rare;
  if (std::ranges::none_of(tallies_, is_large)) return rare;
  for (std::int32_t label = 0; label < std::ssize(tallies_); ++label) {
    if (rows_of(label) > 0 && rows_of(label) <= most_rows_of_rare_class) rare.push_back(label);
  }
  return rare;
}

std::string LabelSet::describe_rare(std::int32_t label) const {
  return fmt::format("{}: the label {} is on no other row, which suggests a mistake",
                     tallies_[label].first_places, excerpt(classes_[label]));
}

}  // namespace gatework
