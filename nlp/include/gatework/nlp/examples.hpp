// Reads texts and their labels from tables, and accounts for every row.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/reading.hpp"

namespace gatework {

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

class ExampleReader {
 public:
  // Each source is PATH, "-" or LABEL=PATH. They are opened one by one, as next() reaches them.
  ExampleReader(const std::vector<std::string>& sources, const ReadOptions& options,
                ReadPurpose purpose);
  ~ExampleReader();

  // The next example, valid until the next call, or null at the end.
  const Example* next();

  // As LabelSet::reject_rare.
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
