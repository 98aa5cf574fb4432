// A table's rows as series in the order of time, and their places on an even grid.
#pragma once

#include "columns/groups.hpp"
#include "gatework/io/split.hpp"
#include "gatework/series/forecast_data.hpp"

namespace gatework {

class Timelines {
 public:
  // Sorts the rows, and drops any that repeats another exactly. Throws at any other repeated time.
  Timelines(const DataSources& sources, const ForecastRules& rules, bool is_for_model = false);

  // Gives each row its Part. One time divides all series, so that none shows another's future.
  void split(const SplitOptions& fractions);
  [[nodiscard]] TimeStep find_step() const;
  [[nodiscard]] Features fit_features() const;
  // The rules with their columns as the file names them.
  void name_columns(ForecastRules& rules) const;
  // The tracks have no scales yet.
  SeriesSet lay_out(TimeStep step, const Features& features);

 private:
  void drop_repeats(RowGroup& group);
  void hold_out_latest(std::span<const Index> rows, const SplitOptions& fractions);
  [[nodiscard]] double time_of(Index row) const {
    return times_.values.empty() ? row : times_.values[row];
  }
  // The row at each step, or -1.
  std::vector<Index> grid_of(const RowGroup& group, TimeStep step);
  void check_step(TimeStep step) const;
  TimeSeries series_of(const RowGroup& group, std::span<const Index> grid, TimeStep step) const;

  Frame frame_;
  std::vector<Index> targets_;
  std::vector<Index> features_;
  std::optional<Index> group_;
  std::vector<Index> time_columns_;
  Times times_;
  std::vector<RowGroup> groups_;
  std::vector<Part> parts_;  // of each row
  bool was_sorted_ = false;
  std::vector<Index> repeated_rows_;
  std::vector<Index> uneven_rows_;
  Index spare_steps_ = 0;  // that gaps may still take
};

}  // namespace gatework
