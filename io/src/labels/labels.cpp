#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "gatework/io/label_set.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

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

bool is_number_or_truth(std::string_view label) {
  const std::string canonical = canonical_label(label);
  return label_value(canonical, LabelType::real) || label_value(canonical, LabelType::boolean);
}

void add_mapping(LabelMap& map, std::string_view from, std::string_view to) {
  std::string composed;
  const std::string_view name = unicode::to_nfc(unicode::trim(to), composed);
  const std::string& kept = map.try_emplace(canonical_label(from), name).first->second;
  if (canonical_label(kept) != canonical_label(name)) {
    throw Error(fmt::format("{} gives {} two meanings; keep one", setting::label_map.name(),
                            excerpt(from)));
  }
}

std::vector<std::string> doubt_look_alikes(std::span<const std::string> classes) {
  constexpr std::size_t most_doubts = 8;
  std::vector<std::string> doubts;
  std::map<std::string, std::string> first_of_skeleton;
  for (const std::string& name : classes) {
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
  return doubts;
}

}  // namespace

bool means_missing(std::string_view label) {
  const auto words = {"na", "nan", "null", "n/a", "#n/a", "<na>", "\\n"};
  return std::ranges::contains(words, canonical_label(label));
}

LabelMap parse_label_map(std::string_view text) {
  LabelMap map;
  while (!text.empty()) {
    const std::string_view entry = text.substr(0, text.find(','));
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos || unicode::trim(entry.substr(0, equals)).empty() ||
        unicode::trim(entry.substr(equals + 1)).empty()) {
      throw Error(fmt::format("{} takes pairs such as 0=real,1=fake, not {}",
                              setting::label_map.name(), excerpt(entry)));
    }
    add_mapping(map, entry.substr(0, equals), entry.substr(equals + 1));
    text.remove_prefix(std::min(entry.size() + 1, text.size()));
  }
  return map;
}

std::string format_label_map(const LabelMap& map) {
  std::string text;
  for (const auto& [from, to] : map)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", from, to);
  return text;
}

std::optional<std::int32_t> find_class(std::span<const std::string> classes,
                                       std::string_view label) {
  const auto found = std::ranges::find(classes, canonical_label(label), canonical_label);
  if (found == classes.end()) return std::nullopt;
  return found - classes.begin();
}

LabelSet::LabelSet(const ReadOptions& options)
    : is_model_map_(options.label_map.empty()),
      closed_(!options.model.classes.empty()),
      in_memory_(options.table.memory != nullptr),
      skips_rare_(options.skip_bad_rows),
      classes_(options.model.classes),
      tallies_(classes_.size(), {.is_named = true}) {
  for (const auto& [from, to] : is_model_map_ ? options.model.label_map : options.label_map) {
    add_mapping(map_, from, to);
  }
  for (const std::string& label : options.drop_labels) drops_[canonical_label(label)] = false;
  for (const std::string& name : classes_) canonical_classes_.add(canonical_label(name));
}

std::int32_t LabelSet::count(std::string_view spelling, std::string_view file, std::int64_t line) {
  std::string composed;
  if (!in_memory_) spelling = unicode::to_nfc(spelling, composed);
  const std::int32_t number = spelling_numbers_.add(spelling);
  if (number == std::ssize(spellings_)) spellings_.push_back({class_of(spelling, file, line)});
  Spelling& known = spellings_[number];
  if (known.label < 0) return known.label;
  ++known.rows;
  known.is_in_source = true;
  consider_as_name(spelling, known);
  Tally& tally = tallies_[known.label];
  if (++tally.rows <= most_rows_of_rare_class) {
    tally.first_places += fmt::format("{}{}:{}", tally.rows > 1 ? " and " : "", file, line);
  }
  return known.label;
}

// A tie goes to the shorter spelling, and then to small letters, so the rows' order has no say.
void LabelSet::consider_as_name(std::string_view text, const Spelling& spelling) {
  Tally& tally = tallies_[spelling.label];
  std::string& name = classes_[spelling.label];
  const auto claim = [](std::int64_t rows, std::string_view any) {
    return std::tuple(rows, -std::ssize(any), any);
  };
  if (tally.is_named || claim(spelling.rows, text) < claim(tally.rows_of_name, name)) return;
  tally.rows_of_name = spelling.rows;
  name = text;
}

std::int32_t LabelSet::class_of(std::string_view spelling, std::string_view file,
                                std::int64_t line) {
  const auto mapped = map_.find(canonical_label(spelling));
  const bool is_mapped = mapped != map_.end();
  if (is_mapped && is_model_map_) applied_model_map_.insert(*mapped);
  const std::string_view name = is_mapped ? mapped->second : spelling;
  const std::string canonical = canonical_label(name);
  for (const std::string& any : {canonical_label(spelling), canonical}) {
    if (!drops_.contains(any)) continue;
    drops_[any] = true;
    return dropped;
  }
  const std::int32_t known = canonical_classes_.find(canonical);
  if (known != Vocabulary::unknown) return known;

  if (closed_) {
    const bool maps_numbers = !map_.empty() && std::ranges::all_of(map_, is_number_or_truth,
                                                                   &LabelMap::value_type::first);
    if (means_missing(name) &&
        (maps_numbers || std::ranges::all_of(classes_, is_number_or_truth))) {
      return blank;
    }
    throw Error(
        fmt::format("{}:{}: the label {} is not one of the model's classes, which are {}{}", file,
                    line, excerpt(name), excerpts(classes_),
                    advice("; rename it with {}, or leave its rows out with {}",
                           {setting::label_map.with("OLD=NEW"), setting::drop_labels.name()})));
  }
  if (classes_.size() == max_classes) {
    throw Error(fmt::format(
        "{}:{}: the label {} makes more classes than the limit of 1,000{}", file, line,
        excerpt(name), advice("; check that {} names the right column", {setting::label.name()})));
  }
  const auto target = std::ranges::find(
      map_, canonical, [](const auto& entry) { return canonical_label(entry.second); });
  const bool is_target = target != map_.end();
  classes_.emplace_back(is_target ? target->second : name);
  tallies_.push_back({.is_named = is_target});
  return canonical_classes_.add(canonical);
}

void LabelSet::check_model_map(std::string_view sources, Scope scope) {
  if (!is_model_map_ || map_.empty()) return;
  std::set<std::string> labels;
  std::set<std::int32_t> classes;
  for (std::int32_t number = 0; number < spelling_numbers_.size(); ++number) {
    const bool is_in_last = std::exchange(spellings_[number].is_in_source, false);
    if (spellings_[number].label < 0 || (scope == Scope::last_source && !is_in_last)) continue;
    labels.insert(canonical_label(spelling_numbers_.word(number)));
    classes.insert(spellings_[number].label);
  }
  if (labels.size() < 2 || classes.size() > 1) return;
  throw Error(fmt::format(
      "{}: the model's label map, with {}, merges the labels {} into the one class {}, so a score "
      "would mean nothing; {}",
      sources, printable(format_label_map(applied_model_map_)),
      excerpts(std::vector(labels.begin(), labels.end())), excerpt(classes_[*classes.begin()]),
      in_memory_ ? "give the labels as the model's classes"
                 : "say what they mean here with " + setting::label_map.name()));
}

void LabelSet::refuse_if_distinct(std::string_view sources) const {
  constexpr std::size_t fewest_classes = 6;
  std::int64_t rows = 0;
  for (const Tally& tally : tallies_) rows += tally.rows;
  if (classes_.size() < fewest_classes || classes_.size() < 0.75 * rows) return;
  throw Error(fmt::format(
      "{}: the {} rows have {} distinct labels, such as {}, so there are no classes to learn{}",
      sources, rows, classes_.size(), excerpts(std::span(classes_).first(3)),
      advice("; name the column of labels with {}", {setting::label.name()})));
}

std::vector<std::string> LabelSet::doubts() const {
  std::vector<std::string> found = doubt_look_alikes(classes_);
  // Data sets often give -1 to the rows whose label is withheld. It is also the class of dislike.
  const auto is_class = [this](const char* name) { return find_class(classes_, name).has_value(); };
  if (!in_memory_ && classes_.size() == 3 + missing_classes().size() &&
      std::ranges::all_of(std::array{"-1", "0", "1"}, is_class)) {
    found.push_back("-1 is a class beside 0 and 1" +
                    advice("; if it means that a row has no label, pass {}",
                           {setting::drop_labels.with("-1")}));
  }
  for (const auto& [label, is_met] : drops_) {
    if (is_met) continue;
    found.push_back(
        fmt::format("no row has the label {}, which was to be dropped", excerpt(label)));
  }
  return found;
}

std::vector<std::int32_t> LabelSet::missing_classes() const {
  std::set<std::int32_t> missing;
  for (std::int32_t number = 0; number < spelling_numbers_.size(); ++number) {
    const std::int32_t label = spellings_[number].label;
    const std::string_view spelling = spelling_numbers_.word(number);
    if (label < 0 || is_number_or_truth(spelling)) continue;
    if (!means_missing(spelling)) return {};
    if (!tallies_[label].is_named) missing.insert(label);
  }
  if (missing.size() == classes_.size()) return {};
  return {missing.begin(), missing.end()};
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

std::vector<std::int32_t> LabelSet::reject_rare(std::string_view sources, ReadPurpose purpose,
                                                ReadReport& report) const {
  std::vector<std::int32_t> left_out = missing_classes();
  for (const std::int32_t label : left_out) report.rows.blank_label += rows_of(label);
  if (purpose == ReadPurpose::train) refuse_if_distinct(sources);
  for (const std::string& doubt : doubts()) {
    report.warnings.push_back(fmt::format("{}: {}", sources, doubt));
  }

  std::vector<std::int32_t> rare = rare_classes();
  std::erase_if(rare, [&](std::int32_t label) { return std::ranges::contains(left_out, label); });
  std::vector<std::string> places;
  for (const std::int32_t label : rare) {
    if (places.size() < 8) places.push_back(describe_rare(label));
  }
  const bool is_file = !in_memory_;  // where it may be a broken row
  if (!rare.empty() && !skips_rare_ && is_file && purpose == ReadPurpose::train) {
    throw Error(fmt::format("{}; correct it{}", fmt::join(places, "\n"),
                            advice(", merge it into a class with {}, or pass {}",
                                   {setting::label_map.name(), setting::skip_bad_rows.name()})));
  }
  for (const std::string& place : places) {
    report.warnings.push_back(skips_rare_ ? place + " (skipped)" : place);
  }
  if (!skips_rare_) return left_out;
  for (const std::int32_t label : rare) {
    report.rows.rare_label += rows_of(label);
    left_out.insert(std::ranges::upper_bound(left_out, label), label);
  }
  return left_out;
}

}  // namespace gatework
