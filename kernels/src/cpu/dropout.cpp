#include <cstring>

#include "cpu/kernels.hpp"
#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::values_per_draw;

constexpr Index draws_at_once = sizeof(WideWords) / sizeof(std::uint64_t);
constexpr Index block_size = 1024;  // values

// The factors of a run's `values`, which are at most a block and start at a multiple of one.
void draw_factors(const DropoutMask mask, Index run, Range values, float* factors) {
  const Index draws = divide_up(values.size(), values_per_draw);
  WideWords draw = {};
  for (Index lane = 0; lane < draws_at_once; ++lane)
    draw[lane] = values.begin / values_per_draw + lane;
  std::uint64_t halves[2][block_size / values_per_draw];
  for (Index at = 0; at < draws; at += draws_at_once, draw += draws_at_once) {
    const auto random = maths::dropout_draw(mask, run, draw);
    const auto& [a, b, c, d] = random.word;
    const WideWords packed[] = {(a & 0xFFFFFFFF) | b << 32, (c & 0xFFFFFFFF) | d << 32};
    for (const int half : {0, 1}) std::memcpy(&halves[half][at], &packed[half], sizeof(WideWords));
  }
  std::uint16_t bits[block_size];
  for (Index at = 0; at < draws; ++at) {
    for (const int half : {0, 1}) std::memcpy(&bits[8 * at + 4 * half], &halves[half][at], 8);
  }
  const maths::DropoutFactor factor_of(mask.rate);
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the loop above has set these bits
  for (Index at = 0; at < draws * values_per_draw; ++at) factors[at] = factor_of(bits[at]);
}

}  // namespace

void run_dropout(ThreadPool pool, const DropoutMask& mask, ConstMatrix x, Matrix y) {
  const bool has_no_gaps = x.stride == x.columns && y.stride == x.columns;
  pool.for_each_row(mask.runs, 4 * x.rows * x.columns, [&](Index run) {
    const Index first_row = mask.first_row(run);
    const Index count = (mask.first_row(run + 1) - first_row) * x.columns;
    const Index width = has_no_gaps ? count : x.columns;  // all the rows can pass for one
    float factors[block_size];
    for (Index first = 0; first < count; first += block_size) {
      const Range block = {first, std::min(first + block_size, count)};
      draw_factors(mask, run, block, factors);
      for (Index row = first / width; row * width < block.end; ++row) {
        const Range own = {std::max(row * width, first), std::min((row + 1) * width, block.end)};
        const float* from = x.row(first_row + row) + own.begin - row * width;
        float* to = y.row(first_row + row) + own.begin - row * width;
        const float* own_factors = factors + (own.begin - first);
        for_each_lanes({0, own.size()}, [&](Lanes lanes) {
          lanes.store(to, lanes.load(from) * lanes.load(own_factors));
        });
      }
    }
  });
}

}  // namespace gatework::GATEWORK_ISA
