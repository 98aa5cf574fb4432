// The tables that both the terminal and the pages show.
#pragma once

#include <span>

#include "gatework/core/benchmark.hpp"
#include "gatework/nlp/comparison.hpp"
#include "gatework/nlp/exploration.hpp"
#include "gatework/nlp/inspection.hpp"
#include "report/text_table.hpp"

namespace gatework::report {

TextTable class_scores(const Evaluation& evaluation);
TextTable confusion_table(const Evaluation& evaluation);
TextTable leaderboard_table(std::span<const Standing> standings);
TextTable comparison_table(const Comparison& comparison);
TextTable class_balance(const Exploration& exploration);
TextTable audit_table(const Audit& audit, bool only_shortcuts);
TextTable unit_table(std::span<const LayerSurvey> layers);
TextTable timing_table(std::span<const ShapeTimings> results);

// The overall scores, each class's, and the confusion matrix.
void print_metrics(std::string_view title, const Evaluation& evaluation,
                   std::string_view noun = "row");

constexpr const char* comparison_legend =
    "* marks the winner on the validation rows. Where intervals overlap much, a difference may be "
    "chance.";
constexpr const char* unit_legend =
    "A gate is saturated within 5% of either end of its range, where little gradient gets through; "
    "the shares are of its low end and its high. A unit's memory is the steps in which what it "
    "holds fades to 1/e. A dead unit's h moved by less than 0.01.";
constexpr const char* timing_legend =
    "One layer, forward plus backward. ~ marks ragged lengths with that mean. End to end adds\n"
    "sending the input to the device and fetching the output.";

}  // namespace gatework::report
