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
};

// Row numbers, ascending.
struct CorpusSplit {
  std::vector<std::int64_t> train;
  std::vector<std::int64_t> valid;
  std::vector<std::int64_t> test;
};

// Holds out each fraction of each class, rounded to the nearest row, so a tiny corpus may get no
// validation or test rows. Equal texts stay together, and every class keeps a training row.
// The result depends on the seed, texts and labels, and not on the platform or the order of rows.
CorpusSplit split_corpus(const Corpus& corpus, const SplitOptions& options);

}  // namespace gatework
