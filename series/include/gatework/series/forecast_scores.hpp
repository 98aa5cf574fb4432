// How rolling forecasts compare with what happened, beside two that need no model.
#pragma once

#include <string>
#include <vector>

#include "gatework/kernels/view.hpp"

namespace gatework {

struct Errors {
  double squared = 0;  // these two are sums
  double absolute = 0;
  Index count = 0;

  void add(double error);
  [[nodiscard]] double mse() const { return squared / count; }
  [[nodiscard]] double mae() const { return absolute / count; }
};

struct RivalErrors {
  Errors model;
  Errors last_value;  // repeats the window's last value
  Errors seasonal;    // repeats the last season
};

// Forecasts laid end to end over the last steps of one track. An actual value may be NaN.
struct ForecastTrace {
  std::string series;
  Index column = 0;
  std::vector<double> actual, forecast, low, high;
};

struct ForecastScores {
  Index forecasts = 0;  // of one target from one step
  // In units of each track's deviation in the training rows.
  RivalErrors overall;
  std::vector<RivalErrors> by_step;
  std::vector<RivalErrors> by_column;  // in the column's own units
  Index covered = 0;                   // the values within their interval
  Index learnt_from = 0;              // the forecasts that start at a time which the model has seen
  std::vector<ForecastTrace> traces;  // of the first few tracks

  [[nodiscard]] double coverage() const { return 1.0 * covered / overall.model.count; }
  [[nodiscard]] std::vector<std::string> warnings() const;
};

}  // namespace gatework
