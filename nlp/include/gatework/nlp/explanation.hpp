// Which words pushed a verdict each way: by integrated gradients in a network, and by the exact
// weights in a linear model.
#pragma once

#include "gatework/nlp/classifier.hpp"

namespace gatework {

struct Influence {
  Span span;
  float weight = 0;  // above 0 for the verdict, and below for its rival
};

// The baseline and the weights add up to the log-odds of the verdict against its rival.
struct Explanation {
  Prediction prediction;
  std::int32_t rival = 0;        // the next likeliest class
  std::vector<Influence> words;  // in the text's order; none if the prediction is uninformed
  double baseline = 0;
  double unknown_share = 0;  // of the tokens that were read: those that have no entry of their own

  // Up to `count` of the strongest for the verdict, or against it.
  [[nodiscard]] std::vector<Influence> strongest(std::size_t count, bool for_verdict) const;
};

// Columns are numbered as in the classifier's schema. Throws unless it `can_explain`.
Explanation explain(Classifier& classifier, std::span<const std::string_view> texts);

// The class with the highest probability after the verdict.
std::int32_t rival_of(const Prediction& prediction);

}  // namespace gatework
