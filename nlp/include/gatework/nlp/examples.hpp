// Reads texts and their labels from tables, and accounts for every row.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/table.hpp"
#include "gatework/nlp/labels.hpp"

namespace gatework {

// What a model remembers of the data that it was trained on.
struct DataSchema {
  std::vector<std::string> text;  // preferred to the default columns where a file has them
  std::string label;              // likewise
  LabelMap label_map;
  std::vector<std::string> classes;  // when there are any, every other label is an error
  LabelType label_type = LabelType::text;
  // The model reads each column apart, so an example has a text for each of `text`, in that order.
  bool separate_columns = false;

  // The column that a lone text stands for: the first that is not a title.
  [[nodiscard]] std::size_t body_column() const;
};

struct ReadOptions {
  std::vector<std::string> text;  // the names of columns, or numbers from 1
  std::string label;              // likewise
  LabelMap label_map;
  bool text_labels = false;    // they are text even if all look like numbers or truth values
  bool skip_bad_rows = false;  // counts broken rows, and goes on
  std::string split_by;        // a column, which Example::group then holds
  TableOptions table;
  DataSchema model;                      // the options above win over it
  std::vector<std::string> drop_labels;  // rows with these are skipped
};

enum class ReadPurpose {
  train,    // skips rows with a blank text or a blank label
  explore,  // likewise, but one class is enough, and a rare label is only a warning
  eval,     // skips rows with a blank label
  predict,  // reads no labels, and gives every row, so that each can be answered
};

struct Example {
  std::span<const std::string_view> texts;  // one for each text column, trimmed and in NFC
  std::int32_t label = -1;                  // an index into classes(); -1 for predict
  std::string_view file;
  std::int64_t line = 0;
  std::string_view group;

  struct Field {
    std::string_view column;
    std::string_view value;
  };
  // Every field but the label, with those of `texts` first. None for predict.
  std::span<const Field> fields;

  // For predict: why the row was skipped as broken, which leaves its texts empty.
  std::string_view fault;
};

struct RowCounts {
  std::int64_t read = 0;
  // Skipped rows, by reason.
  std::int64_t blank_text = 0;
  std::int64_t blank_label = 0;
  std::int64_t broken = 0;
  std::int64_t rare_label = 0;
  std::int64_t dropped_label = 0;

  [[nodiscard]] std::int64_t skipped() const {
    return blank_text + blank_label + broken + rare_label + dropped_label;
  }
  [[nodiscard]] std::int64_t used() const { return read - skipped(); }
};

// The names are as the file spells them: pass them through printable() to show them.
struct ChosenColumns {
  std::string file;
  std::vector<std::string> text;
  std::string label;  // empty for predict, and for a file that is labelled as a whole
};

// What happened in reading some sources, for the caller to pass on to the user.
struct ReadReport {
  RowCounts rows;
  std::vector<ChosenColumns> columns;  // one for each source
  std::vector<std::string> warnings;   // of sources read to their end
  std::int64_t cut_rows = 0;           // at a recipe's token limit
  bool rest_is_read = false;           // by its n-grams
  LabelMap model_map;                  // the entries of the model's label map that were applied
};

class ExampleReader {
 public:
  // Each source is PATH, "-" or LABEL=PATH. They are opened one by one, as next() reaches them.
  ExampleReader(const std::vector<std::string>& sources, const ReadOptions& options,
                ReadPurpose purpose);
  ~ExampleReader();

  // The next example, valid until the next call, or null at the end.
  const Example* next();

  // For after the last example. Refuses labels that are nearly all distinct, or so rare that they
  // look like mistakes. Returns, in order, the classes for the caller to drop, whose rows it counts
  // as skipped: such as NA among numbers, and with `skip_bad_rows` the rare ones.
  std::vector<std::int32_t> reject_rare_labels();

  // For after the last example. Throws, saying what became of the rows, if there was none.
  void require_usable_rows() const;

  [[nodiscard]] ReadPurpose purpose() const;
  [[nodiscard]] bool separates_columns() const;
  [[nodiscard]] bool has_text_labels() const;

  // These describe what has been read so far.
  [[nodiscard]] std::string file_names() const;  // for messages
  [[nodiscard]] const ReadReport& report() const;
  // The model's; or else in the order they were met, each by its commonest spelling.
  [[nodiscard]] const std::vector<std::string>& classes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gatework
