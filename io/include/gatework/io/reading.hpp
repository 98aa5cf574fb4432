// What a user says about reading some files, and what is reported back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gatework/io/labels.hpp"
#include "gatework/io/table.hpp"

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

// Each source is PATH, "-" or LABEL=PATH.
struct DataSources {
  std::vector<std::string> train;
  std::vector<std::string> valid;
  std::vector<std::string> test;
  // The shares of `train` to hold out where there are no such sources. 0 turns a part off, and
  // none leaves it to the recipe.
  std::optional<double> valid_fraction;
  std::optional<double> test_fraction;
  ReadOptions options;
  std::string vectors;         // a file of word vectors, or none
  bool keep_passages = false;  // so that mistakes can be shown
};

enum class ReadPurpose {
  train,    // skips rows with a blank text or a blank label
  explore,  // likewise, but one class is enough, and a rare label is only a warning
  eval,     // skips rows with a blank label
  predict,  // reads no labels, and gives every row, so that each can be answered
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

}  // namespace gatework
