// The JSON that several commands give, or the server or Python too.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "gatework/nlp/explanation.hpp"

namespace gatework::report {

using Json = nlohmann::ordered_json;

// On one line, in ASCII.
std::string dump(const Json& json);

// The device, the schedule and the precision that it runs with.
Json describe_backend(const Classifier& classifier);
Json describe_backend(const Network& network);
// That, and its epochs.
Json describe_training(const Network& network, std::vector<EpochReport> history,
                       const TrainingSettings& settings, TaskKind task);
Json to_json(const ReadReport& report);
Json to_json(const Evaluation& evaluation);
// The shortcuts.
Json to_json(const Audit& audit);
// Its history or its leaderboard.
Json to_json(const Learning& learning);
Json to_json(const Prediction& prediction, const DataSchema& schema, Precision precision);
Json to_json(const Prediction& prediction, const Classifier& classifier);
// The prediction's, and under "explanation" the words. Their places count characters.
Json to_json(const Explanation& explanation, const Texts& by_column, const Classifier& classifier);

}  // namespace gatework::report
