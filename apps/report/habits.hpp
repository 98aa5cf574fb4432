// The table of LSTMs' habits, for the terminal and the pages.
#pragma once

#include "gatework/nlp/inspection.hpp"
#include "report/text_table.hpp"

namespace gatework::report {

TextTable habits_table(std::span<const LayerSurvey> layers);

constexpr const char* habits_legend =
    "A gate is saturated within 5% of either end of its range, where little gradient gets through; "
    "the shares are of its low end and its high. A unit's memory is the steps in which its cell "
    "fades to 1/e. A dead unit's h moved by less than 0.01.";

}  // namespace gatework::report
