// Finds the season of some series, and chooses a window to suit it.
#pragma once

#include "gatework/series/forecast_data.hpp"

namespace gatework {

// In steps, from the training rows alone; or 1 if they show none and the calendar offers none.
Index find_season(const SeriesSet& set, TimeStep step);

// Whole seasons where they fit, and short enough to leave most of the training rows to learn from.
Index choose_window(const SeriesSet& set, Index horizon, Index season);

}  // namespace gatework
