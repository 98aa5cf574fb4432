// Divides a corpus into training, validation and test rows.
#pragma once

#include <cstdint>
#include <vector>

#include "gatework/nlp/corpus.hpp"

namespace gatework {

struct SplitOptions {
  double valid_fraction = 0.1;
  double test_fraction = 0.1;
  std::uint64_t seed = 0;
  bool by_groups = true;  // false pays no heed to Corpus::groups
};

// Row numbers, ascending.
struct CorpusSplit {
  std::vector<std::int64_t> train;
  std::vector<std::int64_t> valid;
  std::vector<std::int64_t> test;
  std::vector<std::string> warnings;  // of classes that a part lacks
};

// Holds out each fraction of each class, rounded to the nearest row. A class that this leaves out
// of a part still gives it a row, the test part first, if two remain to train on. Every class keeps
// a training row. Equal texts stay together, and so do the rows of a group; a part is then as near
// to its fraction as whole groups allow. The result depends on the seed, texts and labels, and not
// on the platform or the order of rows.
CorpusSplit split_corpus(const Corpus& corpus, const SplitOptions& options);

}  // namespace gatework
