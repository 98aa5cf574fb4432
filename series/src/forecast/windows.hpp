// The windows of some series, as examples for the layers and for the ridge regression. A window is
// only a place in a series until a batch asks for its numbers.
#pragma once

#include "columns/numbers.hpp"
#include "gatework/series/forecast_data.hpp"

namespace gatework {

struct Window {
  std::int32_t series = 0;
  std::int32_t column = 0;
  std::int32_t origin = 0;  // the first step that is forecast; the window ends before it
  std::int32_t end = 0;     // no step from here on may be seen
};

// Every window with a known value to forecast in that part. Unless they must be `whole`, a horizon
// may run past the part's end.
std::vector<Window> windows_in(const SeriesSet& set, const ForecastRules& rules, Part part,
                               bool whole);
// Those in which most of the steps `around` the origin are known; or all, if that would leave few.
std::vector<Window> mostly_known(const SeriesSet& set, std::span<const Window> windows,
                                 Range around);
// A window that is mostly filled teaches nothing, and its errors are not the usual ones.
inline std::vector<Window> windows_to_learn_from(const SeriesSet& set, const ForecastRules& rules,
                                                 Part part, bool whole) {
  return mostly_known(set, windows_in(set, rules, part, whole), {-rules.window, 0});
}
// At most that many, spread evenly.
std::vector<Window> thinned(std::span<const Window> windows, Index most);

// Calls use(steps ahead, value) for each value that the window's forecast may be scored on.
template <class Use>
void for_each_outcome(const SeriesSet& set, Index horizon, const Window& window, Use use) {
  const Track& track = set.series[window.series].tracks[window.column];
  for (Index step = window.origin; step < std::min<Index>(window.origin + horizon, window.end);
       ++step) {
    if (track.is_known(step)) use(step - window.origin, track.values[step]);
  }
}

class WindowExamples : public ExampleMaker {
 public:
  WindowExamples(const WindowExamples&) = delete;
  WindowExamples& operator=(const WindowExamples&) = delete;

  [[nodiscard]] Examples view() const { return {.offsets = offsets_, .maker = this}; }
  [[nodiscard]] Index targets() const override { return rules_.horizon; }
  void add_to(Digest& digest) const override;

 protected:
  // All three must outlive it. Each example has `length` positions.
  WindowExamples(const SeriesSet& set, const ForecastRules& rules, std::span<const Window> windows,
                 Index length);

  // Each target is (value - mean) / unit, and its error counts in the track's own scale.
  void make_targets(Window window, double mean, double unit, Room room) const;
  // Each feature less its mean over the window, for as many of its last steps as `to` has rows.
  void make_features(Window window, Matrix to) const;

  const SeriesSet& set_;
  const ForecastRules& rules_;
  std::span<const Window> windows_;

 private:
  std::vector<std::int64_t> offsets_;
};

// Of the window's known values. The deviation is never quite 0, and if most values are missing it
// tends to the track's scale.
Spread spread_of(const SeriesSet& set, const ForecastRules& rules, Window window);

// A window is normalised by its own spread, and read a patch of steps at a time.
class PatchExamples final : public WindowExamples {
 public:
  PatchExamples(const SeriesSet& set, const ForecastRules& rules, std::span<const Window> windows)
      : WindowExamples(set, rules, windows, divide_up(rules.window, rules.patch)) {}

  static Input input(const ForecastRules& rules, Index features) {
    return {.features = rules.patch * (1 + features)};
  }
  void make(std::int32_t example, Room room) const override;
};

// A window is centred, and is one row: its latest values, the features' latest, and a constant.
class LagExamples final : public WindowExamples {
 public:
  LagExamples(const SeriesSet& set, const ForecastRules& rules, std::span<const Window> windows)
      : WindowExamples(set, rules, windows, 1) {}

  struct Layout {
    Layout(const ForecastRules& rules, Index feature_width);

    Index lags;
    Index features;
    Index feature_lags;

    [[nodiscard]] Index width() const { return lags + features * feature_lags + 1; }
    // How many steps before the origin an input is from.
    [[nodiscard]] Index age_of(Index input) const;
  };
  void make(std::int32_t example, Room room) const override;
};

}  // namespace gatework
