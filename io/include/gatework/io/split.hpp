// Divides labelled rows into training, validation and test rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gatework/io/reading.hpp"

namespace gatework {

struct LabelledRows {
  std::span<const std::int32_t> labels;
  std::span<const std::string> classes;
  std::span<const std::uint64_t> hashes;  // of each row's contents
  std::span<const std::uint64_t> groups;  // of its value in ReadOptions::split_by; 0 for none

  [[nodiscard]] std::int64_t size() const { return std::ssize(labels); }
};

struct SplitOptions {
  double valid_fraction = 0.1;
  double test_fraction = 0.1;
  std::uint64_t seed = 0;
  bool by_groups = true;  // false pays no heed to LabelledRows::groups

  // Throws unless the fractions leave something to train on.
  void check() const;
};

// The sources' own fractions, or else the recipe's; and 0 for a part that has files of its own.
SplitOptions split_options(const DataSources& sources, SplitOptions recipe);

// Row numbers, ascending.
struct Split {
  std::vector<std::int64_t> train;
  std::vector<std::int64_t> valid;
  std::vector<std::int64_t> test;
  std::vector<std::string> warnings;  // of classes that a part lacks
};

// Holds out each fraction of each class, rounded to the nearest row. A class that this leaves out
// of a part still gives it a row, the test part first, if two remain to train on. Every class keeps
// a training row. Equal rows stay together, and so do the rows of a group; a part is then as near
// to its fraction as whole groups allow. The result depends on the seed, hashes and labels, and not
// on the platform or the order of rows.
Split split_by_class(const LabelledRows& rows, const SplitOptions& options);
// The same, with warnings of classes that a part lacks. Throws if a part is empty because of the
// groups of the column `split_by`. `noun` is what a row holds, such as "text".
Split split_and_check(const LabelledRows& rows, const SplitOptions& options,
                      const std::string& split_by, std::string_view noun);

}  // namespace gatework
