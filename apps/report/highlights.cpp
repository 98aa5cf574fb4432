#include "report/highlights.hpp"

#include <algorithm>
#include <cmath>

namespace gatework::report {

std::vector<Highlight> highlights(const Explanation& explanation, std::size_t column,
                                  std::string_view text) {
  constexpr std::size_t most_marked = 400;
  std::vector<float> sizes = {0};
  for (const Influence& word : explanation.words) sizes.push_back(std::abs(word.weight));
  std::ranges::sort(sizes, std::greater());
  const float least = std::max(sizes.front() / 25, sizes[std::min(most_marked, sizes.size() - 1)]);
  std::vector<Highlight> pieces;
  Index done = 0;
  for (const auto& [span, weight] : explanation.words) {
    if (span.column != column || std::abs(weight) <= least) continue;
    pieces.push_back({text.substr(done, span.bytes.begin - done)});
    pieces.push_back(
        {text.substr(span.bytes.begin, span.bytes.size()), weight / sizes.front(), weight});
    done = span.bytes.end;
  }
  pieces.push_back({text.substr(done)});
  return pieces;
}

}  // namespace gatework::report
