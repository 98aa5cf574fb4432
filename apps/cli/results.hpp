// The parts of results that several commands print.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "gatework/nlp/classifier.hpp"

namespace gatework::cli {

using Json = nlohmann::ordered_json;

// On one line.
void print_json(const Json& json);

Json to_json(const ReadReport& report);
Json to_json(const Evaluation& evaluation);
// The shortcuts.
Json to_json(const Audit& audit);
// The device and the schedule that it runs on.
Json describe_backend(const Classifier& classifier);

// The overall scores, each class's, and the confusion matrix.
void print_metrics(std::string_view title, const Evaluation& evaluation);

}  // namespace gatework::cli
