// A forecaster's data and scores, as sentences, tables, JSON and sections of a page.
#pragma once

#include "gatework/series/forecaster.hpp"
#include "report/json.hpp"
#include "report/page.hpp"

namespace gatework::report {

// What it forecasts, and from what.
std::string describe(const ForecastRules& rules, TimeStep step);
// The missing values and the sorting. Empty if there were neither.
std::string describe_repairs(Index missing_values, Index missing_steps, bool was_sorted);
std::string describe(const ForecastScores& scores);
TextTable rival_table(const ForecastScores& scores);
TextTable column_table(const ForecastScores& scores, const ForecastRules& rules);

Json to_json(const ForecastScores& scores, const ForecastRules& rules);
// Its columns, step, season and window.
Json describe_rules(const Forecaster& model);
// Those, and the rows and what was missing from them.
Json describe_series(const SeriesSet& set, const Forecaster& model);

// As `train` gives it.
Json describe_training(const ForecastData& data, const Forecaster& model,
                       const std::vector<EpochReport>& history, const ForecastScores& scores);

Html forecast_facts(const ForecastScores& scores);
void add_forecasts(const ForecastScores& scores, const ForecastRules& rules, Page& page);

}  // namespace gatework::report
