// Turns the spellings of labels into numbered classes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/reading.hpp"
#include "gatework/io/vocabulary.hpp"

namespace gatework {

class LabelSet {
 public:
  explicit LabelSet(const ReadOptions& options);

  // In place of a class: the label stands for none, or is one that is to be dropped.
  static constexpr std::int32_t blank = -1;
  static constexpr std::int32_t dropped = -2;

  // Counts one row with this label, which must not be empty, and returns its class.
  std::int32_t count(std::string_view spelling, std::string_view file, std::int64_t line);

  // For the end of each source, and of them all. Throws if the model's label map has left one class
  // of their several labels, which suggests that it was made for other data.
  enum class Scope : std::uint8_t { last_source, all_sources };
  void check_model_map(std::string_view sources, Scope scope);
  // The entries of the model's label map that have been used.
  [[nodiscard]] const LabelMap& applied_model_map() const { return applied_model_map_; }

  // The model's; or else as the label map spells them, or as most of their rows do.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] std::int64_t rows_of(std::int32_t label) const { return tallies_[label].rows; }

  // For after the last row. Refuses labels that are nearly all distinct, or so rare that they look
  // like mistakes. Returns, in order, the classes for the caller to drop, whose rows it counts as
  // skipped: such as NA among numbers, and with `skip_bad_rows` the rare ones.
  std::vector<std::int32_t> reject_rare(std::string_view sources, ReadPurpose purpose,
                                        ReadReport& report) const;

 private:
  struct Tally {
    std::int64_t rows = 0;
    std::string first_places;
    bool is_named = false;          // by the model or the label map
    std::int64_t rows_of_name = 0;  // or else by the spelling of this many rows
  };

  struct Spelling {
    std::int32_t label = 0;
    std::int64_t rows = 0;
    bool is_in_source = false;  // the one that is being read
  };

  // Throws if nearly every row has a label of its own.
  void refuse_if_distinct(std::string_view sources) const;
  // Warnings: of labels that look alike, of -1 beside 0 and 1, and of labels to drop that no row
  // has.
  [[nodiscard]] std::vector<std::string> doubts() const;

  // Classes such as NA, if all the other labels have turned out to be numbers or truth values.
  [[nodiscard]] std::vector<std::int32_t> missing_classes() const;
  // Classes of a row or two beside one of hundreds, which are most often misplaced fields.
  [[nodiscard]] std::vector<std::int32_t> rare_classes() const;
  // Says where a rare class occurs.
  [[nodiscard]] std::string describe_rare(std::int32_t label) const;
  std::int32_t class_of(std::string_view spelling, std::string_view file, std::int64_t line);
  void consider_as_name(std::string_view text, const Spelling& spelling);

  LabelMap map_;
  std::map<std::string, bool> drops_;  // and whether each has been met
  bool is_model_map_;
  LabelMap applied_model_map_;
  bool closed_;     // the classes are a model's
  bool in_memory_;  // the labels are a program's, and not a file's
  bool skips_rare_;
  std::vector<std::string> classes_;
  Vocabulary canonical_classes_;
  std::vector<Tally> tallies_;
  Vocabulary spelling_numbers_;
  std::vector<Spelling> spellings_;
};

}  // namespace gatework
