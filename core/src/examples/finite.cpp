// Finds NaN and infinity in examples, before they can reach a weight.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gatework/core/examples.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// With no early exit, so that the compiler takes many values at a time.
bool are_finite(std::span<const float> values) {
  int faults = 0;
  for (const float value : values) faults |= std::isfinite(value) ? 0 : 1;
  return faults == 0;
}

// `rows_of` gives an example's rows of the values. Wrong offsets are for a Batch to refuse.
template <class RowsOf>
void check(std::span<const float> values, Index width, Index examples, RowsOf rows_of,
           std::string_view what, std::string_view noun) {
  for (Index example = 0; example < examples; ++example) {
    const Range rows = rows_of(example);
    if (rows.begin < 0 || rows.size() < 0 || rows.end * width > std::ssize(values)) return;
    const std::span<const float> own = values.subspan(rows.begin * width, rows.size() * width);
    if (are_finite(own)) continue;
    const Index at =
        std::ranges::find_if(own, [](float value) { return !std::isfinite(value); }) - own.begin();
    throw Error(fmt::format("{} {} has {} as {} {}{}, counting from 0; remove or replace it", noun,
                            example, std::isnan(own[at]) ? "NaN" : "infinity", what, at % width,
                            rows.size() > 1 ? fmt::format(" of step {}", at / width) : ""));
  }
}

}  // namespace

void require_finite_numbers(const Examples& examples, Input input, std::string_view noun) {
  const auto positions = [&](Index example) {
    return Range{examples.offsets[example], examples.offsets[example + 1]};
  };
  const auto answers = [&](Index example) { return examples.answers(example); };
  const Index targets = std::ssize(examples.targets) / std::max<Index>(examples.answer_count(), 1);
  check(examples.features, input.features, examples.size(), positions, "feature", noun);
  check(examples.weights, 1, examples.size(), positions, "weight", noun);
  check(examples.targets, targets, examples.size(), answers, "target", noun);
}

}  // namespace gatework
