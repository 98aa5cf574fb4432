// What is in a labelled data set: its rows, classes, lengths, phrases and shortcuts.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gatework/nlp/audit.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {

// In lower case. One of several words spans neither two columns nor a mark that the recipe keeps.
struct Phrase {
  std::string text;
  std::int64_t times = 0;
};

// A phrase that a class's rows have more often than other rows do.
struct TellingPhrase {
  std::string text;
  double share = 0;  // of the class's rows
  double share_of_others = 0;
};

// Words, pairs and triples, each with the strongest first.
template <class Entry>
using PhraseLists = std::array<std::vector<Entry>, 3>;

struct ClassSummary {
  std::string label;
  std::int64_t rows = 0;
  std::int64_t median_tokens = 0;
  std::vector<std::int64_t> histogram;  // rows, in the bins of Lengths
  PhraseLists<Phrase> frequent;
  PhraseLists<TellingPhrase> telling;
};

// Texts are equal if they are apart from case and spacing.
struct Duplicates {
  std::int64_t rows = 0;               // that repeat an earlier row's text
  std::int64_t conflicting_texts = 0;  // that have more than one label
  std::int64_t conflicting_rows = 0;

  struct Repeat {
    Passage passage;  // of its first row
    std::int64_t rows = 0;
    std::vector<std::string> labels;
  };
  std::vector<Repeat> examples;  // conflicts first, then the most repeated
};

// In tokens.
struct Lengths {
  std::int64_t total = 0;
  std::int64_t shortest = 0;
  std::int64_t median = 0;
  std::int64_t longest = 0;
  std::int64_t bin_width = 1;  // the last bin also has all longer rows

  struct Cut {
    std::int64_t limit = 0;
    std::int64_t rows = 0;  // that are longer
    std::int64_t tokens = 0;
  };
  std::vector<Cut> cuts;  // at the recipe's limit, if it has one, and at some round ones
  std::int64_t limit = unlimited;
};

struct Exploration {
  ReadReport report;
  std::vector<ClassSummary> classes;
  std::int64_t words = 0;  // distinct ones, regardless of case
  Duplicates duplicates;
  Lengths lengths;
  // These lists leave out English stop words, single letters and words that most rows have.
  PhraseLists<Phrase> frequent;
  Audit audit;

  // The accuracy of always giving the commonest label.
  [[nodiscard]] double base_rate() const;
};

// Reads the sources as training would, with the recipe's text rules, but cuts no text short.
// It uses two threads, unless `threads` is 1.
Exploration explore(const std::vector<std::string>& sources, ReadOptions options,
                    const Recipe& recipe, int threads = 0);

}  // namespace gatework
