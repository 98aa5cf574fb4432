// Three passes, through a matrix with a row for each query and head and a column for each key.
#include "elements.cuh"
#include "gatework/kernels/maths/transformer.hpp"
#include "kernels.hpp"

namespace gatework::cuda {

GATEWORK_INLINE Range keys_of(const Attention& job, Index query) {
  const Index sequence = job.one_query ? query : find_run(job.offsets, job.sequences, query);
  return {job.offsets[sequence], job.offsets[sequence + 1]};
}

void attend(Stream& stream, const Attention& job, Buffer& scratch) {
  const Index width = job.output.columns / job.heads;
  const Matrix weights = scratch.reserve_matrix(job.queries.rows * job.heads, job.longest);
  for_each_element(stream, weights.rows, job.longest, [=] __device__(Index row, Column key) {
    const Range keys = keys_of(job, row / job.heads);
    if (key.number >= keys.size()) return;
    const float* q = job.queries.row(row / job.heads) + row % job.heads * width;
    const float* k = job.keys.row(keys.begin + key.number) + row % job.heads * width;
    float product = 0;
    for (Index at = 0; at < width; ++at) product = fmaf(q[at], k[at], product);
    key.store(weights.row(row), product);
  });
  for_each_element(stream, weights.rows, 1, [=] __device__(Index row, Column /*column*/) {
    maths::weigh_keys<WholeRow>(weights.row(row), keys_of(job, row / job.heads).size(), width);
  });
  const Matrix output = job.output;
  for_each_element(stream, output.rows, output.columns, [=] __device__(Index query, Column column) {
    const Range keys = keys_of(job, query);
    const float* own = weights.row(query * job.heads + column.number / width);
    float sum = 0;
    for (Index key = 0; key < keys.size(); ++key) {
      sum = fmaf(own[key], column.load(job.values.row(keys.begin + key)), sum);
    }
    column.store(output.row(query), sum);
  });
}

}  // namespace gatework::cuda
