// What `inspect` and `survey` both begin with.
#pragma once

#include "gatework/nlp/classifier.hpp"

namespace gatework {

// Throws if the classifier has none.
Model& model_with_lstm(Classifier& classifier);

}  // namespace gatework
