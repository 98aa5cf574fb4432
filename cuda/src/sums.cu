#include "elements.cuh"
#include "sums.hpp"

namespace gatework::cuda {

// The sum of term(at) over a range. Unrolled, so that several loads are on their way at once.
template <class Term>
__device__ float sum_over(Range range, Term term) {
  float sum = 0;
  GATEWORK_UNROLL(8)
  for (Index at = range.begin; at < range.end; ++at) sum += term(at);
  return sum;
}

// sums[column] += the sum of term(row, column) over the rows: first over runs of them side by
// side, and then over the runs.
template <class Term>
void add_columns(Stream& stream, Index rows, Term term, Matrix runs, float* sums) {
  for_each_element(stream, runs.rows, runs.columns, [=] __device__(Index run, Column column) {
    const Range own = Range{0, rows}.part(run, runs.rows);
    column.store(runs.row(run), sum_over(own, [&](Index row) { return term(row, column); }));
  });
  for_each_element(stream, 1, runs.columns, [=] __device__(Index /*row*/, Column column) {
    const auto of_run = [&](Index run) { return column.load(runs.row(run)); };
    column.store(sums, column.load(sums) + sum_over({0, runs.rows}, of_run));
  });
}

static Index runs_for(Index rows) { return std::min<Index>(divide_up(rows, 32), 128); }

void add_rows(Stream& stream, ConstMatrix matrix, float* sums, Buffer& scratch) {
  const auto value = [=] __device__(Index row, Column column) {
    return column.load(matrix.row(row));
  };
  add_columns(stream, matrix.rows, value,
              scratch.reserve_matrix(runs_for(matrix.rows), matrix.columns), sums);
}

void add_squares(Stream& stream, ConstMatrix matrix, RowList rows, float* total, Buffer& scratch) {
  const Matrix room = scratch.reserve_matrix(runs_for(rows.count) + 1, matrix.columns);
  const Matrix by_column = room.row_range(0, 1);
  stream.zero(bytes_of(by_column));
  const auto square = [=] __device__(Index at, Column column) {
    const float value = column.load(matrix.row(rows[at]));
    return value * value;
  };
  add_columns(stream, rows.count, square, room.row_range(1, room.rows - 1), by_column.data);
  for_each_element(stream, 1, 1, [=] __device__(Index /*row*/, Column /*column*/) {
    *total += sum_over({0, by_column.columns}, [&](Index at) { return by_column.data[at]; });
  });
}

void sum_row_groups(Stream& stream, ConstMatrix from, RowGroups groups, Matrix to) {
  for_each_element(stream, to.rows, to.columns, [=] __device__(Index group, Column column) {
    const auto member = [&](Index at) {
      return groups.weight(at) * column.load(from.row(groups.members[at]));
    };
    column.store(to.row(group), sum_over({groups.starts[group], groups.starts[group + 1]}, member));
  });
}

}  // namespace gatework::cuda
