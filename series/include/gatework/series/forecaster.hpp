// Forecasts the next steps of numeric series, with an interval.
//
//   const auto recipe = ForecastRecipe::load("forecast", {{"forecast.target=sales",
//   "forecast.horizon=7"}}); const ForecastData data = read_forecast_data({.train = {"sales.csv"}},
//   recipe); Forecaster model(data, *backend); model.train(data); const Outlook next =
//   model.predict(data.set);
#pragma once

#include <functional>

#include "gatework/series/forecast_data.hpp"
#include "gatework/series/forecast_scores.hpp"

namespace gatework {

// In a column's own units. `low` to `high` is an 80% interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct ForecastStep {
  std::string group;
  Index step = 0;  // from 1
  std::optional<TimeValue> time;
  std::vector<Estimate> estimates;  // for each target
};

struct Outlook {
  std::vector<ForecastStep> steps;
  std::vector<std::string> warnings;
};

struct Window;

class Forecaster : public NetworkModel<Forecaster, ForecastRules> {
 public:
  Forecaster(const ForecastData& data, Backend& backend);

  // With the columns and the step that it was trained on.
  [[nodiscard]] SeriesSet read(const std::vector<std::string>& sources,
                               const ReadOptions& options = {}) const {
    return read_series(sources, options, recipe().rules, schema_);
  }
  // The steps after the last row of each series. One that is shorter than the window is left out,
  // as its report says; it throws if all are.
  Outlook predict(const SeriesSet& set);
  // Of a forecast from each test step that has a window before it and a whole horizon after it, or
  // else a part of one. There may be none.
  ForecastScores evaluate(const SeriesSet& set);
  // Says why there were none.
  [[noreturn]] void refuse_unscored(const SeriesSet& set) const;

  [[nodiscard]] const ForecastSchema& schema() const { return schema_; }
  // Of each forecast, from 0 to 1. The layers have the rest.
  [[nodiscard]] double ridge_share() const { return ridge_share_; }

 private:
  friend NetworkModel;
  // For one window, in its track's own units.
  struct Opinions {
    std::span<const double> layers;
    std::span<const double> ridge;
    double deviation;  // of the window
  };

  Forecaster(const SafetensorsFile& file, Backend& backend);
  void build(Backend& backend);
  void write(SafetensorsWriter& writer) const;
  std::vector<EpochReport> learn(const ForecastData& data, const TrainingOptions& options);
  void fit_share(const SeriesSet& set, std::span<const Window> windows);
  void fit_intervals(const SeriesSet& set, std::span<const Window> windows, Index column);

  // Throws, naming the series, unless one has a window and `more` steps after it.
  void require_window(const SeriesSet& set, Index more) const;
  void for_each_opinion(const SeriesSet& set, std::span<const Window> windows,
                        const std::function<void(const Window&, const Opinions&)>& use);
  void for_each_forecast(const SeriesSet& set, std::span<const Window> windows,
                         const std::function<void(const Window&, std::span<const Estimate>)>& use);
  ForecastTrace trace(const SeriesSet& set, std::span<const Window> of_one_track);

  ForecastSchema schema_;
  std::unique_ptr<Network> ridge_;  // null if the recipe has none
  double ridge_share_ = 0;
  // [targets x horizon] the ends of the intervals, from the forecast, in the window's deviations.
  std::vector<float> low_;
  std::vector<float> high_;
};

}  // namespace gatework
