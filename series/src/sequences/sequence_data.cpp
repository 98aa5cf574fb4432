#include "gatework/series/sequence_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#include <fmt/core.h>

#include "columns/numbers.hpp"
#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/split.hpp"
#include "gatework/io/unicode.hpp"
#include "sequences/sequence_table.hpp"

namespace gatework {
namespace {

using SequenceParts = std::array<std::vector<RowGroup>, 3>;  // by Part

// Such a column is a table's index. In a file that is sorted by class, it would give the class
// away.
bool counts_rows(const Frame& frame, Index column) {
  const std::string name = unicode::fold(frame.names()[column]);
  if (name.empty() || name.starts_with("unnamed: ") || name == "index" || name == "level_0")
    return true;
  std::optional<double> before;
  for (Index row = 0; row < frame.rows() && frame.file_number(row) == 0; ++row) {
    const std::optional<double> own = parse_number<double>(frame.cell(column, row));
    if (!frame.is_blank(row) && (!own || (before && *own != *before + 1))) return false;
    before = own;
  }
  return true;
}

std::vector<Index> choose_features(SequenceTable& table, const SequenceRules& rules) {
  Frame& frame = table.frame;
  std::vector<Index> columns = frame.columns(rules.features, setting::features);
  const auto is_taken = [&](Index column) { return std::ranges::contains(table.taken, column); };
  if (const auto wrong = std::ranges::find_if(columns, is_taken); wrong != columns.end()) {
    throw Error(fmt::format("the column {} has another use, so it cannot be among {}",
                            excerpt(frame.names()[*wrong]), setting::features.name()));
  }
  for (Index column = 0; rules.features.empty() && column < std::ssize(frame.names()); ++column) {
    if (!is_taken(column) && !counts_rows(frame, column)) columns.push_back(column);
  }
  if (columns.empty()) frame.header().refuse("there is no column to learn from", "");
  return columns;
}

// Of some cells of some rows; or 0, if they are all blank.
std::uint64_t hash_cells(const Frame& frame, std::span<const Index> columns,
                         std::span<const Index> rows) {
  std::string text;
  for (const Index row : rows) {
    for (const Index column : columns) text.append(frame.cell(column, row)).push_back('\n');
  }
  if (text.size() == rows.size() * columns.size()) return 0;
  Digest digest;
  digest.add<char>(text);
  std::uint64_t hash = 0;
  std::memcpy(&hash, digest.bytes().data(), sizeof hash);
  return hash;
}

void hold_out_ends(const SplitOptions& fractions, SequenceParts& parts) {
  fractions.check();
  auto& [train, valid, test] = parts;
  for (RowGroup& sequence : train) {
    std::vector<Index>& rows = sequence.rows;
    const Index length = std::ssize(rows);
    for (const auto& [part, fraction] :
         {std::pair{&test, fractions.test_fraction}, {&valid, fractions.valid_fraction}}) {
      const Index count = std::min<Index>(std::llround(fraction * length), std::ssize(rows) - 1);
      if (count > 0) part->push_back({sequence.name, {rows.end() - count, rows.end()}});
      rows.resize(rows.size() - count);
    }
  }
}

void hold_out_sequences(SequenceTable& table, const DataSources& sources,
                        std::span<const Index> features, bool per_step,
                        const SplitOptions& fractions, SequenceParts& parts) {
  const Frame& frame = table.frame;
  const std::string& split_by = sources.options.split_by;
  std::vector<Index> tie;
  if (!split_by.empty()) tie = {frame.column(split_by, setting::split_by)};
  const std::vector<RowGroup> all = std::exchange(parts[0], {});
  std::vector<std::int32_t> labels;
  std::vector<std::uint64_t> hashes;
  std::vector<std::uint64_t> groups;
  for (const RowGroup& sequence : all) {
    labels.push_back(per_step ? 0 : table.label_of(sequence));
    hashes.push_back(hash_cells(frame, features, sequence.rows));
    groups.push_back(hash_cells(frame, tie, std::span(sequence.rows).first(1)));
  }
  const auto classes =
      std::span(table.schema.classes).first(per_step ? 1 : table.schema.classes.size());
  const Split split =
      split_and_check({labels, classes, hashes, groups}, fractions, split_by, "sequence");
  table.frame.report.warnings.append_range(split.warnings);
  for (const auto& [part, chosen] :
       std::views::zip(parts, std::array{&split.train, &split.valid, &split.test})) {
    for (const std::int64_t sequence : *chosen) part.push_back(all[sequence]);
  }
}

// Whether a column is the same all through each sequence, and either its values or its ranges of
// values are the classes. It is then a second label, or a number that was given out class by class.
bool gives_class_away(const SequenceTable& table, Index column, std::span<const RowGroup> train) {
  std::map<std::pair<double, std::string_view>, std::int32_t> class_of;
  for (const RowGroup& sequence : train) {
    const std::string_view value = table.frame.cell(column, sequence.rows.front());
    const auto is_same = [&](Index row) { return table.frame.cell(column, row) == value; };
    const double number = is_missing(value) ? 0 : parse_number<double>(value).value_or(0);
    const std::int32_t label = table.label_of(sequence);
    if (!std::ranges::all_of(sequence.rows, is_same) ||
        class_of.try_emplace({number, value}, label).first->second != label)
      return false;
  }
  const Index ranges =
      std::ranges::distance(class_of | std::views::values | std::views::chunk_by(std::equal_to()));
  return 2 * class_of.size() <= train.size() || ranges == std::ssize(table.schema.classes);
}

void warn_of_giveaways(SequenceTable& table, const Features& features,
                       std::span<const RowGroup> train) {
  for (const Feature& feature : features.columns) {
    if (!gives_class_away(table, table.frame.column(feature.name, setting::features), train))
      continue;
    table.frame.report.warnings.push_back(
        fmt::format("the column {} alone gives each sequence's class away{}", excerpt(feature.name),
                    advice("; if it will not be known in use, name the others with {}",
                           {setting::features.name()})));
  }
}

void count_classes(SequenceData& data) {
  const std::vector<std::string>& classes = data.schema.labels.classes;
  std::vector<std::int64_t>& rows = data.schema.class_rows;
  rows.resize(classes.size());
  for (const std::int32_t label : data.train.labels) {
    if (label != no_label) ++rows[label];
  }
  if (const auto absent = std::ranges::find(rows, 0); absent != rows.end()) {
    throw Error(fmt::format(
        "only held-out rows have the label {}, so it cannot be learnt; hold out other rows{}",
        excerpt(classes[absent - rows.begin()]),
        advice(", or leave it out with {}", {setting::drop_labels.name()})));
  }
  data.recipe.training.class_weights = weigh_classes(data.recipe.class_weights, classes, rows);
}

}  // namespace

std::vector<Key> SequenceRules::keys() {
  return {{"group", &group},
          {"features", &features},
          {"time", &time},
          {"answers", Key::Choice(answers, answer_names)},
          {"piece", &piece, 1, 1'000'000}};
}

void SequenceData::add_to(Digest& digest) const {
  for (const std::string& name : schema.labels.classes) digest.add<char>(name + '\n');
  for (const SequenceSet* part : {&train, &valid, &test}) digest.add_examples(part->view());
}

SequenceData read_sequence_data(const DataSources& sources, SequenceRecipe recipe) {
  recipe.take_fractions(sources);
  SequenceRules& rules = recipe.rules;
  SequenceTable table(sources, rules);
  table.read_labels(sources.options, ReadPurpose::train);
  const bool per_step = rules.answers == SequenceRules::Answers::found
                            ? table.has_step_labels()
                            : rules.answers == SequenceRules::Answers::steps;
  rules.answers = per_step ? SequenceRules::Answers::steps : SequenceRules::Answers::sequences;
  table.drop_unlabelled(per_step);
  const std::string& split_by = sources.options.split_by;
  if (!split_by.empty()) table.taken.push_back(table.frame.column(split_by, setting::split_by));
  const std::vector<Index> columns = choose_features(table, rules);

  SequenceParts parts;
  for (const RowGroup& sequence : table.sequences) {
    parts[static_cast<int>(table.frame.part_of(sequence.rows.front()))].push_back(sequence);
  }
  const SplitOptions fractions =
      split_options(sources, {recipe.valid_fraction, recipe.test_fraction, recipe.training.seed});
  if (per_step && parts[0].size() < 10 && split_by.empty()) {
    hold_out_ends(fractions, parts);
  } else {
    hold_out_sequences(table, sources, columns, per_step, fractions, parts);
  }

  std::vector<Index> training_rows;
  for (const RowGroup& sequence : parts[0]) training_rows.append_range(sequence.rows);
  const Features features = Features::fit(table.frame, columns, training_rows);
  if (!per_step) warn_of_giveaways(table, features, parts[0]);
  if (!rules.group.empty()) rules.group = table.frame.names()[table.taken.front()];
  rules.features = features.names();
  rules.time = name_time_columns(table.frame, table.time_columns);
  const EncodedFeatures encoded(table.frame, features);
  SequenceData data = {std::move(recipe),
                       {.labels = table.schema, .features = features, .per_step = per_step},
                       table.encode(parts[0], encoded, per_step),
                       table.encode(parts[1], encoded, per_step),
                       table.encode(parts[2], encoded, per_step),
                       table.report(encoded)};
  count_classes(data);
  return data;
}

SequenceFile read_sequences(const std::vector<std::string>& sources, ReadOptions options,
                            const SequenceRules& rules, const SequenceSchema& schema,
                            ReadPurpose purpose) {
  options.model = schema.labels;
  SequenceTable table({.train = sources, .options = options}, rules);
  if (purpose != ReadPurpose::predict) {
    table.read_labels(options, purpose);
    table.drop_unlabelled(schema.per_step);
  }
  const EncodedFeatures encoded(table.frame, schema.features);
  return {table.encode(table.sequences, encoded, schema.per_step), table.report(encoded)};
}

}  // namespace gatework
