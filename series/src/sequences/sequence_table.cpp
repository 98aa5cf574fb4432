#include "sequences/sequence_table.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "gatework/io/label_set.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

std::vector<std::string> columns_named_by(const SequenceRules& rules, const ReadOptions& options) {
  std::vector<std::string> names = rules.features;
  names.append_range(rules.time);
  for (const std::string& name :
       {rules.group, options.label, options.model.label, options.split_by}) {
    if (!name.empty()) names.push_back(name);
  }
  if (options.label.empty()) names.append_range(label_columns);
  return names;
}

Index find_label_column(const Frame& frame, const ReadOptions& options) {
  const std::string& named = options.label.empty() ? options.model.label : options.label;
  if (!named.empty()) return frame.column(named, setting::label);
  for (const char* name : label_columns) {
    if (frame.header().find(name, setting::label)) return frame.column(name, setting::label);
  }
  frame.header().refuse("there is no label column",
                        advice("; name one with {}", {setting::label.name()}));
}

// Of sequences that are in order, the rows whose time is that of the row before.
std::vector<Index> find_repeats(std::span<const RowGroup> sequences, const Times& times) {
  std::vector<Index> repeats;
  for (const RowGroup& sequence : sequences) {
    for (const auto [one, next] : std::views::pairwise(sequence.rows)) {
      if (times.values[one] == times.values[next]) repeats.push_back(next);
    }
  }
  return repeats;
}

}  // namespace

SequenceTable::SequenceTable(const DataSources& sources, const SequenceRules& rules)
    : frame(sources, {columns_named_by(rules, sources.options), rules.features.empty(),
                      !sources.options.model.classes.empty()}) {
  Grouping how = {.by_file = true};
  if (!rules.group.empty())
    taken.push_back(how.column.emplace(frame.column(rules.group, setting::group)));
  sequences = group_rows(frame, how);
  std::vector<Index> not_time = frame.columns(rules.features, setting::features);
  not_time.append_range(taken);
  if (!sources.options.label.empty())
    not_time.push_back(frame.column(sources.options.label, setting::label));
  time_columns = choose_time_columns(frame, rules.time, not_time);
  taken.append_range(time_columns);
  if (time_columns.empty()) return;
  const Times times = read_times(frame, time_columns);
  was_sorted = sort_by_time(sequences, times);
  const std::vector<Index> repeats = find_repeats(sequences, times);
  if (repeats.empty()) return;
  // A coarse clock repeats its times, but in order. Otherwise sorting would weave sequences
  // together.
  const std::string problem =
      fmt::format("the time in {} is repeated within a sequence (rows like it: {})",
                  excerpts(name_time_columns(frame, time_columns)), repeats.size());
  if (was_sorted && 10 * std::ssize(repeats) > frame.rows()) {
    frame.fail(repeats[0],
               problem + "; give each sequence a name of its own" + advise_on_time(frame));
  }
  frame.report.warnings.push_back(
      fmt::format("{}: {}; such rows keep their order", frame.place(repeats[0]), problem));
}

void SequenceTable::read_labels(const ReadOptions& options, ReadPurpose purpose) {
  const Index column = find_label_column(frame, options);
  taken.push_back(column);
  LabelSet set(options);
  for (Index row = 0; row < frame.rows(); ++row) {
    const std::string_view cell = frame.cell(column, row);
    labels.push_back(cell.empty() ? LabelSet::blank
                                  : set.count(cell, frame.file_of(row), frame.line_of(row)));
  }
  const std::string& file = frame.file_of(0);
  set.check_model_map(file, LabelSet::Scope::all_sources);
  schema = {
      .label = frame.names()[column], .label_map = options.label_map, .classes = set.classes()};
  if (purpose != ReadPurpose::train) return;

  ReadReport found;
  const std::vector<std::int32_t> rare = set.reject_rare(file, purpose, found);
  frame.report.warnings.append_range(found.warnings);
  std::vector<std::int32_t> places = numbers_below(std::ssize(schema.classes));
  schema.label_type = sort_classes(rare, options.text_labels, schema.classes, places);
  for (std::int32_t& label : labels) {
    if (label >= 0) label = std::ranges::contains(rare, label) ? LabelSet::blank : places[label];
  }
  if (schema.classes.size() >= 2) return;
  throw Error(fmt::format("{}: the column {} has fewer than two classes{}", file,
                          excerpt(schema.label), advice("; check {}", {setting::label.name()})));
}

std::int32_t SequenceTable::label_of(const RowGroup& sequence) const {
  const auto row =
      std::ranges::find_if(sequence.rows, [this](Index any) { return labels[any] >= 0; });
  return row == sequence.rows.end() ? labels[sequence.rows.front()] : labels[*row];
}

std::optional<Index> SequenceTable::find_change(const RowGroup& sequence) const {
  const std::int32_t first = label_of(sequence);
  const auto row = std::ranges::find_if(
      sequence.rows, [&](Index any) { return labels[any] >= 0 && labels[any] != first; });
  return row == sequence.rows.end() ? std::nullopt : std::optional(*row);
}

// A class that changes in one sequence of many is more likely a slip than another task.
bool SequenceTable::has_step_labels() const {
  std::vector<Index> changes;
  for (const RowGroup& sequence : sequences) {
    if (const std::optional<Index> change = find_change(sequence)) changes.push_back(*change);
  }
  if (changes.empty() || changes.size() > 3 || 10 * changes.size() > sequences.size())
    return !changes.empty();
  frame.fail(changes[0], fmt::format("the label changes here within a sequence, as it does in only "
                                     "{} of {}; correct it, or for a class "
                                     "at each step, set sequences.answers to steps",
                                     changes.size(), sequences.size()));
}

void SequenceTable::drop_unlabelled(bool per_step) {
  RowCounts& counts = frame.report.rows;
  for (const RowGroup& sequence : sequences) {
    const std::int32_t whole = label_of(sequence);
    if (const std::optional<Index> change = find_change(sequence); change && !per_step) {
      frame.fail(
          *change,
          fmt::format(
              "the model gives one class to a sequence, but the label changes here, within {}",
              excerpt(sequence.name)));
    }
    for (const Index row : sequence.rows) {
      const std::int32_t label = per_step ? labels[row] : whole;
      if (label < 0) ++(label == LabelSet::blank ? counts.blank_label : counts.dropped_label);
    }
  }
  std::erase_if(sequences, [this](const RowGroup& sequence) { return label_of(sequence) < 0; });
  if (sequences.empty()) throw Error(frame.file_of(0) + ": no row has a label that is to be used");
}

SequenceSet SequenceTable::encode(std::span<const RowGroup> chosen, const EncodedFeatures& features,
                                  bool per_step) const {
  SequenceSet set = {.per_step = per_step};
  set.files.resize(frame.file_number(frame.rows() - 1) + 1);
  for (const RowGroup& sequence : chosen) {
    features.append_series(sequence.rows, set.features);
    set.offsets.push_back(set.offsets.back() + std::ssize(sequence.rows));
    const Index file = frame.file_number(sequence.rows.front());
    set.files[file] = frame.file_of(sequence.rows.front());
    for (const Index row : std::span(sequence.rows).first(per_step ? sequence.rows.size() : 1)) {
      set.origins.emplace_back(set.size(), file, frame.line_of(row));
      if (labels.empty()) continue;
      const std::int32_t label = per_step ? labels[row] : label_of(sequence);
      set.labels.push_back(label >= 0 ? label : no_label);
    }
    set.names.push_back(sequence.name);
  }
  return set;
}

}  // namespace gatework
