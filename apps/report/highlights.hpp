// A text in pieces, with the words that count for most in an explanation marked.
#pragma once

#include "gatework/nlp/explanation.hpp"

namespace gatework::report {

struct Highlight {
  std::string_view text;
  float strength = 0;  // from -1, the strongest against the verdict, to 1; 0 if it is not marked
  float weight = 0;
};

std::vector<Highlight> highlights(const Explanation& explanation, std::size_t column,
                                  std::string_view text);

}  // namespace gatework::report
