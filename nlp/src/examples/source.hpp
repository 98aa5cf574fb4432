// One DATA argument, opened: its table, and which of its fields are the texts and the label.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/table.hpp"
#include "gatework/nlp/examples.hpp"

namespace gatework {

// What follows any LABEL= in a DATA argument.
std::string path_of_source(const std::string& argument);

class Source {
 public:
  // `argument` is PATH, "-" or LABEL=PATH. `options` must outlive the source.
  Source(const std::string& argument, const ReadOptions& options, ReadPurpose purpose);

  // A row is broken too if its text or its label is not one value.
  const TableRow* next();

  // All are trimmed, and valid until the next row. A broken row has only texts, which are empty.
  [[nodiscard]] std::span<const std::string_view> texts() const { return texts_; }
  [[nodiscard]] std::string_view label(const TableRow& row) const;
  [[nodiscard]] std::string_view group(const TableRow& row) const;
  std::span<const Example::Field> fields(const TableRow& row);

  [[nodiscard]] const TableReader& table() const { return *table_; }
  [[nodiscard]] const ChosenColumns& chosen() const { return chosen_; }
  // For after the last row.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void choose_texts();
  void choose_label();
  void consider_new_columns();
  std::string take_texts(const TableRow& row);
  void measure_text(const TableRow& row);

  const ReadOptions& options_;
  std::string file_label_;
  bool needs_label_column_ = false;
  ExpectedColumns expected_;
  std::unique_ptr<TableReader> table_;
  std::size_t known_columns_ = 0;
  std::vector<std::size_t> text_columns_;
  std::vector<std::vector<std::size_t>> stand_ins_;  // for each of those
  std::vector<std::size_t> taken_columns_;           // the ones that the last row has
  std::vector<std::size_t> places_;                  // of those in `texts_`
  std::size_t label_column_ = 0;
  std::size_t group_column_ = 0;
  std::string numbered_label_header_;  // the header's word for a label column chosen by number
  ChosenColumns chosen_;
  std::vector<std::string_view> texts_;
  std::vector<std::string> normalised_;
  std::vector<Example::Field> fields_;
  TableRow broken_row_;
  int measured_rows_ = 0;
  std::size_t read_bytes_ = 0;            // of their texts
  std::vector<std::size_t> prose_bytes_;  // of each of their columns
};

}  // namespace gatework
