// The parts that the pages of several tasks have.
#pragma once

#include "gatework/io/model_file.hpp"
#include "report/page.hpp"

namespace gatework::report {

Html score_facts(const Evaluation& evaluation);
// `noun` is what was scored.
void add_scores(const Evaluation& evaluation, Page& page, std::string_view noun = "row");
void add_learning(std::span<const EpochReport> history, const TrainingSettings& settings,
                  TaskKind task, Page& page);
// A diagram, if there is a network, and the recipe.
void add_layers(const Network* network, std::span<const std::string> inputs,
                const std::string& recipe, Page& page);

}  // namespace gatework::report
