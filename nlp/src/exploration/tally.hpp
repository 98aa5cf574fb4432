// Counts words and phrases, for the audit and for the lists of phrases.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "gatework/core/large_vector.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/io/vocabulary.hpp"

namespace gatework {

// A tokenizer's forms without regard to case.
struct WordList {
  explicit WordList(const Vocabulary& forms) {
    for (std::int32_t form = 0; form < forms.size(); ++form) {
      of_form.push_back(words.add(unicode::lower(forms.word(form))));
    }
  }

  Vocabulary words;
  std::vector<std::int32_t> of_form;
};

// How often words or phrases occur in some rows, and in how many of them. It serves one class after
// another, each in time that depends on that class's size and not on the vocabulary's.
class Tally {
 public:
  struct Count {
    std::int64_t times = 0;
    std::int64_t rows = 0;
    std::int64_t last_row = -1;
  };

  explicit Tally(std::size_t ids) : counts_(ids) {}

  // All of a row's occurrences come together.
  void add(std::int32_t id, std::int64_t row) {
    Count& count = counts_[id];
    if (count.times++ == 0) seen_.push_back(id);
    count.rows += std::exchange(count.last_row, row) == row ? 0 : 1;
  }

  void clear() {
    for (const std::int32_t id : seen_) counts_[id] = {};
    seen_.clear();
  }

  [[nodiscard]] const Count& operator[](std::int32_t id) const { return counts_[id]; }
  [[nodiscard]] const LargeVector<std::int32_t>& seen() const { return seen_; }

 private:
  LargeVector<Count> counts_;
  LargeVector<std::int32_t> seen_;
};

}  // namespace gatework
