// Looks for shortcuts: single features that give the label away, so that a model can score well on
// this data without learning anything that holds elsewhere.
#pragma once

#include <string>
#include <vector>

#include "gatework/nlp/corpus.hpp"

namespace gatework {

// A rule on one feature. It is fitted on some rows and scored on the others.
struct Finding {
  enum class Kind { token, column, capitals, length };

  Kind kind = Kind::token;
  std::string name;  // the token in lower case, or the column
  std::string rule;  // in words
  double accuracy = 0;
  // It makes at least half of the gain on `baseline` that such a rule could, beyond chance.
  bool is_shortcut = false;

  // As in: token 'reuters'. Like `rule`, it is printable.
  [[nodiscard]] std::string feature() const;
};

struct Audit {
  std::int64_t held_out_rows = 0;
  double baseline = 0;            // the accuracy there of always giving the commonest label
  std::vector<Finding> findings;  // the most accurate first
};

// Tries every token, and reports the best few; and every other column, and each text column's share
// of capitals and its length. `forms` are those of the tokenizer that read the corpus.
Audit audit(const Corpus& corpus, const Vocabulary& forms, std::uint64_t seed);

}  // namespace gatework
