// Turns the spellings of labels into numbered classes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/examples.hpp"
#include "gatework/nlp/vocabulary.hpp"

namespace gatework {

class LabelSet {
 public:
  explicit LabelSet(const ReadOptions& options);

  // Counts one row with this label, which must not be blank, and returns its class.
  std::int32_t count(std::string_view spelling, std::string_view file, std::int64_t line);

  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] std::int64_t rows_of(std::int32_t label) const { return tallies_[label].rows; }

  // Classes of a row or two beside one of hundreds, which are most often misplaced fields.
  [[nodiscard]] std::vector<std::int32_t> rare_classes() const;
  // Says where a rare class occurs.
  [[nodiscard]] std::string describe_rare(std::int32_t label) const;

 private:
  struct Tally {
    std::int64_t rows = 0;
    std::string first_places;
  };

  std::int32_t class_of(std::string_view spelling, std::string_view file, std::int64_t line);

  LabelMap map_;
  bool closed_;  // the classes are a model's
  std::vector<std::string> classes_;
  std::vector<Tally> tallies_;
  Vocabulary spellings_;
  std::vector<std::int32_t> class_of_spelling_;
};

}  // namespace gatework
