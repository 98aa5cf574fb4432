// What `inspect` and `survey` both begin with.
#pragma once

#include "gatework/nlp/classifier.hpp"

namespace gatework {

// Its place among the models. Throws if the classifier has none.
std::size_t model_with_lstm(const Classifier& classifier);

}  // namespace gatework
