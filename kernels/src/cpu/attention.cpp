// A thread takes one head of one sequence at a time, and a few of its queries at a time, so that
// their products with the keys never leave the first-level cache.
#include "cpu/kernels.hpp"
#include "cpu/panels.hpp"
#include "gatework/kernels/maths/transformer.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

constexpr Index queries_at_once = 4 * tile_rows;

void multiply_few_rows(ConstMatrix left, ConstMatrix right, Matrix result) {
  const float* rows[queries_at_once];
  for (Index row = 0; row < left.rows; ++row) rows[row] = left.row(row);
  Prefetches none;
  for (Index first = 0; first < right.columns; first += panel_width) {
    const Index width = std::min(panel_width, right.columns - first);
    multiply_panel({.left = rows,
                    .right = right.column_range(first, width),
                    .result = result.column_range(first, width)},
                   none);
  }
}

void attend(const Attention& job, Index sequence, Index head, Matrix workspace) {
  const Index width = job.output.columns / job.heads;
  const Range keys = {job.offsets[sequence], job.offsets[sequence + 1]};
  const Range queries = job.one_query ? Range{sequence, sequence + 1} : keys;
  const auto part = [&](auto matrix, Range rows) {
    return matrix.row_range(rows.begin, rows.size()).column_range(head * width, width);
  };
  const Matrix transposed_keys = workspace.row_range(0, width).column_range(0, keys.size());
  transpose(part(job.keys, keys), transposed_keys);
  for (Index first = queries.begin; first < queries.end; first += queries_at_once) {
    const Range some = {first, std::min(first + queries_at_once, queries.end)};
    const Matrix weights = workspace.row_range(width, some.size()).column_range(0, keys.size());
    multiply_few_rows(part(job.queries, some), transposed_keys, weights);
    for (Index row = 0; row < weights.rows; ++row) {
      maths::weigh_keys<RowOfLanes>(weights.row(row), keys.size(), width);
    }
    multiply_few_rows(weights, part(job.values, keys), part(job.output, some));
  }
}

}  // namespace

void run_attention(ThreadPool all, const Attention& job, Buffer& scratch) {
  const ThreadPool pool = all.sized_for(2 * job.queries.rows * job.longest * job.output.columns);
  const Index height = job.output.columns / job.heads + queries_at_once;
  const Matrix workspaces = scratch.reserve_matrix(pool.threads * height, job.longest + line_size);
  const Index parts = job.sequences < 8 * pool.threads ? job.heads : 1;
  pool.parallel_for(job.sequences * parts, [&](Index task) {
    const Index thread = pool.threads == 1 || job.sequences * parts == 1 ? 0 : omp_get_thread_num();
    const Range heads = Range{0, job.heads}.part(task % parts, parts);
    for (Index head = heads.begin; head < heads.end; ++head) {
      attend(job, task / parts, head, workspaces.row_range(thread * height, height));
    }
  });
}

}  // namespace gatework::GATEWORK_ISA
