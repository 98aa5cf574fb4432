// The parts of results that several commands print.
#pragma once

#include "report/json.hpp"

namespace gatework::cli {

using report::Json;
using report::to_json;

// On one line.
void print_json(const Json& json);

// The device, the schedule and the precision that it runs with.
Json describe_backend(const Classifier& classifier);

// The overall scores, each class's, and the confusion matrix.
void print_metrics(std::string_view title, const Evaluation& evaluation);

}  // namespace gatework::cli
