// From a table to series on an even grid of time, split into the past and the held-out future.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "gatework/io/network_model.hpp"
#include "gatework/series/features.hpp"
#include "gatework/series/time_step.hpp"
#include "gatework/series/times.hpp"

namespace gatework {

constexpr int most_forecast_steps = 10'000;  // in a window or a horizon

struct ForecastRules {
  static constexpr TaskKind task = TaskKind::forecast;

  std::vector<std::string> target;    // columns, each forecast from its own past by shared weights
  std::vector<std::string> features;  // columns whose past is an input too
  std::vector<std::string> time;      // as `choose_time_columns` takes it
  std::string group;                  // a column that names each row's series
  int horizon = 0;                    // the steps that a forecast has
  // These three are in steps, and 0 leaves one to be chosen from the training rows.
  int window = 0;         // that a forecast is made from
  int season = 0;         // 1 for none
  int patch = 0;          // that the layers read at a time
  bool ridge = true;      // a ridge regression has a share in each forecast
  int epoch_windows = 1;  // an epoch repeats its windows until it has at least this many

  std::vector<Key> keys();
};

using ForecastRecipe = TaskRecipe<ForecastRules>;

// One target column of one series. A missing value is the last known one, or NaN before the first.
struct Track {
  std::vector<double> values;
  std::vector<double> known;  // the same, with NaN where one is missing
  Index first_known = 0;
  double scale = 1;  // its deviation in the training rows, which is the unit of its errors

  [[nodiscard]] bool is_known(Index step) const { return !std::isnan(known[step]); }
  // The steps from its last known value to the one before `origin`. There must be such a value.
  [[nodiscard]] Index staleness(Index origin) const;
};

struct TimeSeries {
  std::string name;
  std::string place;            // of its last row
  std::vector<Track> tracks;    // one for each target
  std::vector<float> features;  // [steps x Features::width]
  std::vector<double> times;    // of each step; none if the rows have none
  Index valid_begin = 0;        // the steps before it are for training
  Index test_begin = 0;

  [[nodiscard]] Index length() const { return std::ssize(tracks.front().values); }
  // From the first at which every target has had a value.
  [[nodiscard]] Index usable_steps() const;
  [[nodiscard]] Range steps_of(Part part) const;
};

struct SeriesSet {
  std::vector<TimeSeries> series;
  TimeFormat format;
  ReadReport report;
  Index missing_values = 0;  // in the rows that are there
  Index missing_steps = 0;   // that have no row
  bool was_sorted = false;   // its rows were out of order

  [[nodiscard]] Index steps_in(Part part) const;
  // All but its test rows.
  void add_to(Digest& digest) const;
};

// What a forecaster remembers of its training rows.
struct ForecastSchema {
  TimeStep step;
  Features features;
  std::map<std::string, std::vector<double>> scales;  // of each series' tracks
  std::vector<bool> is_never_negative;                // for each target
  std::optional<std::pair<double, double>> times;     // the first and last of all but its test rows
};

struct ForecastData {
  ForecastRecipe recipe;  // with nothing left to be chosen
  ForecastSchema schema;
  SeriesSet set;

  void add_to(Digest& digest) const { set.add_to(digest); }
  [[nodiscard]] double positions() const {
    const ForecastRules& rules = recipe.rules;
    return 1.0 * set.steps_in(Part::train) * std::ssize(rules.target) * rules.window / rules.patch;
  }
};

// The latest rows are for testing, and those before them for validation; or the sources have files
// for those parts, which continue the training rows.
ForecastData read_forecast_data(const DataSources& sources, ForecastRecipe recipe);

// For a model that exists already. Every step is a test step.
SeriesSet read_series(const std::vector<std::string>& sources, const ReadOptions& options,
                      const ForecastRules& rules, const ForecastSchema& schema);

}  // namespace gatework
