// A table's rows as sequences in the order of time, with their labels.
#pragma once

#include "columns/groups.hpp"
#include "gatework/series/sequence_data.hpp"

namespace gatework {

// Its stages run in the order in which they are declared.
struct SequenceTable {
  SequenceTable(const DataSources& sources, const SequenceRules& rules);

  // Numbers the classes as the options' model has them, or else by value.
  void read_labels(const ReadOptions& options, ReadPurpose purpose);
  // Whether any sequence has rows of two classes.
  [[nodiscard]] bool has_step_labels() const;
  // Leaves out the sequences that have no label, and counts the rows that give no answer.
  void drop_unlabelled(bool per_step);
  // The row at which a sequence's class first changes.
  [[nodiscard]] std::optional<Index> find_change(const RowGroup& sequence) const;
  // The class of a sequence that has only one.
  [[nodiscard]] std::int32_t label_of(const RowGroup& sequence) const;
  [[nodiscard]] SequenceSet encode(std::span<const RowGroup> chosen,
                                   const EncodedFeatures& features, bool per_step) const;
  [[nodiscard]] SequenceReport report(const EncodedFeatures& features) const {
    return {frame.report, features.missing(), was_sorted};
  }

  Frame frame;
  std::vector<Index> taken;  // the columns that cannot be features
  std::vector<Index> time_columns;
  std::vector<RowGroup> sequences;
  bool was_sorted = false;
  DataSchema schema;
  std::vector<std::int32_t> labels;  // of each row, and negative for none; empty if not read
};

}  // namespace gatework
