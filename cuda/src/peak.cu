#include <chrono>

#include "elements.cuh"
#include "kernels.hpp"

namespace gatework::cuda {

double measure_peak(Stream& stream, Buffer& scratch) {
  constexpr int chains = 8;
  const Matrix values = scratch.reserve_matrix(Index{16} * stream.card().multiprocessors, 256);
  stream.zero(bytes_of(values));
  // Longer and longer, until the launch itself no longer counts.
  for (int rounds = 16;; rounds *= 4) {
    stream.synchronise();
    const auto start = std::chrono::steady_clock::now();
    for_each_element(stream, values.rows, values.columns, [=] __device__(Index row, Column column) {
      const float factor = 0.25F + 0.25F * column.load(values.row(row));
      float sums[chains];
      GATEWORK_UNROLL(8)
      for (int chain = 0; chain < chains; ++chain) sums[chain] = factor + chain;
      GATEWORK_UNROLL(16)
      for (int round = 0; round < rounds; ++round) {
        GATEWORK_UNROLL(8)
        for (float& sum : sums) sum = fmaf(sum, factor, factor);
      }
      float total = 0;
      GATEWORK_UNROLL(8)
      for (const float sum : sums) total += sum;
      column.store(values.row(row), total / (4 * chains));
    });
    stream.synchronise();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (seconds.count() > 0.02) {
      return 2.0 * rounds * chains * values.rows * values.columns / seconds.count();
    }
  }
}

}  // namespace gatework::cuda
