// A long sum has two stages in one launch. Many threads each store the sum of their own terms, and
// whichever finishes last adds those up, always in the same order.
#include "parts.cuh"
#include "sums.hpp"

namespace gatework::cuda {

// The sum of term(at) over every `step`-th place of a range. Unrolled, so that several loads are on
// their way at once.
template <class Term>
__device__ float sum_over(Range range, int step, Term term) {
  float sum = 0;
  GATEWORK_UNROLL(8)
  for (Index at = range.begin; at < range.end; at += step) sum += term(at);
  return sum;
}

// True for the last of `expected` threads to call it. That one can then read, as volatile, what the
// others stored before they did.
__device__ inline bool is_last_to_arrive(unsigned* counter, unsigned expected) {
  __threadfence();
  const bool is_last = atomicInc(counter, expected - 1) == expected - 1;
  __threadfence();
  return is_last;
}

// *place(column) += the sum of term(row, column) over the rows
template <class Term, class Place>
void add_columns(Stream& stream, Extent extent, Term term, Place place, Buffer& scratch) {
  const Matrix runs =
      scratch.reserve_matrix(std::min<Index>(divide_up(extent.rows, 32), 128), extent.columns);
  unsigned* arrivals = stream.counters(extent.columns);
  for_each_element(stream, runs.rows, runs.columns, [=] __device__(Index run, Column column) {
    const Range own = Range{0, extent.rows}.part(run, runs.rows);
    column.store(runs.row(run), sum_over(own, 1, [&](Index row) { return term(row, column); }));
    if (!is_last_to_arrive(arrivals + column.number, runs.rows)) return;
    const volatile float* sums = runs.data + column.number;
    *place(column) += sum_over({0, runs.rows}, 1, [&](Index at) { return sums[at * runs.stride]; });
  });
}

void add_rows(Stream& stream, ConstMatrix matrix, float* sums, Buffer& scratch) {
  const auto value = [=] __device__(Index row, Column column) {
    return column.load(matrix.row(row));
  };
  const auto place = [=] __device__(Column column) { return sums + column.number; };
  add_columns(stream, {matrix.rows, matrix.columns}, value, place, scratch);
}

void sum_squares(Stream& stream, std::span<const SomeRows> parts, Total result, Buffer& scratch) {
  const auto extent_of = [](const SomeRows& part) {
    return Extent{part.rows.count, part.matrix.columns};
  };
  for (; !parts.empty(); result.adds = true) {
    const PartList<SomeRows> list = take_parts(parts, extent_of, 1024);
    const int warps = list.warps;
    volatile float* sums = scratch.reserve<float>(warps);
    unsigned* arrivals = stream.counters(1);
    for_each_part(stream, list, [=] __device__(const SomeRows& part, OwnElements own) {
      float sum = 0;
      own.each([&](Index at, Column column) {
        const float value = column.load(part.matrix.row(part.rows[at]));
        sum = fmaf(value, value, sum);
      });
      sum = sum_across_lanes(sum);
      if (own_lane() == 0) sums[own_warp()] = sum;
      if (__any_sync(all_lanes, own_lane() == 0 && is_last_to_arrive(arrivals, warps)) == 0) return;
      sum = sum_across_lanes(
          sum_over({own_lane(), warps}, warp_lanes, [&](Index at) { return sums[at]; }));
      if (own_lane() == 0) *result.total = result.adds ? *result.total + sum : sum;
    });
  }
}

// The weighted sum of every `step`-th of a group's rows, from its `first` on.
__device__ inline float sum_members(ConstMatrix from, const RowGroups& groups, Index group,
                                    Column column, int first = 0, int step = 1) {
  return sum_over({groups.starts[group] + first, groups.starts[group + 1]}, step, [&](Index at) {
    return groups.weight(at) * column.load(from.row(groups.members[at]));
  });
}

// A warp takes one group and up to 32 of its columns. With fewer columns than that, as for the
// thousands of n-grams of a text, its lanes share out the members too.
void sum_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, Matrix to) {
  const int width = std::bit_ceil<unsigned>(std::min<Index>(to.columns, warp_lanes));
  const Index strips = divide_up(to.columns, width);
  for_each_by_warp(stream, to.rows * strips, [=] __device__(Index item) {
    const Index group = item / strips;
    const Column column = {static_cast<int>(item % strips) * width + own_lane() % width};
    const int first = own_lane() / width;
    const bool has_column = column.number < to.columns;
    const float own =
        has_column ? sum_members(from, groups, group, column, first, warp_lanes / width) : 0;
    const float sum = sum_across_lanes(own, width);
    if (has_column && first == 0) column.store(to.row(group), sum);
  });
}

// Here the groups are many and short: one for each row of an embedding that the batch used.
void add_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, RowList rows, Matrix to) {
  for_each_element(stream, rows.count, to.columns, [=] __device__(Index group, Column column) {
    to.row(rows[group])[column.number] += sum_members(from, groups, group, column);
  });
}

void project_narrow(Stream& stream, ConstMatrix x, ConstMatrix weights, const float* bias,
                    Matrix y) {
  for_each_by_warp(stream, y.rows * y.columns, [=] __device__(Index item) {
    const Index row = item / y.columns;
    const Column output = {static_cast<int>(item % y.columns)};
    const auto product = [&](Index at) { return x.row(row)[at] * output.load(weights.row(at)); };
    const float sum = sum_across_lanes(sum_over({own_lane(), x.columns}, warp_lanes, product));
    if (own_lane() == 0) output.store(y.row(row), sum + output.load(bias));
  });
}

// The bias counts as the weight of one more input, which is always 1.
void add_narrow_gradients(Stream& stream, ConstMatrix x, ConstMatrix dy, Matrix d_weights,
                          float* d_bias, Buffer& scratch) {
  const int inputs = x.columns + 1;
  const auto product = [=] __device__(Index row, Column pair) {
    const int input = pair.number % inputs;
    return (input < x.columns ? x.row(row)[input] : 1) * dy.row(row)[pair.number / inputs];
  };
  const auto place = [=] __device__(Column pair) {
    const int input = pair.number % inputs;
    return (input < x.columns ? d_weights.row(input) : d_bias) + pair.number / inputs;
  };
  add_columns(stream, {x.rows, inputs * dy.columns}, product, place, scratch);
}

}  // namespace gatework::cuda
