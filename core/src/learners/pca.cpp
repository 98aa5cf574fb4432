#include "gatework/core/pca.hpp"

#include <fmt/core.h>

#include "gatework/core/examples.hpp"
#include "gatework/kernels/error.hpp"
#include "learners/moments.hpp"

namespace gatework {

Pca Pca::fit(ConstMatrix rows, Index components) {
  if (components < 1 || components > rows.columns) {
    throw Error(fmt::format("vectors of width {0} have from 1 to {0} principal components, not {1}",
                            rows.columns, components));
  }
  const Moments moments = moments_of(rows, numbers_below(rows.rows));
  const Axes found = axes_of(moments.scatter);
  const Rectangle axes = found.rows.topRows(components).cast<float>();
  const Eigen::VectorXd shares =
      found.variances.head(components) / std::max(found.variances.sum(), 1e-300);
  return {{moments.mean.begin(), moments.mean.end()},
          {axes.data(), axes.data() + axes.size()},
          {shares.begin(), shares.end()}};
}

void Pca::apply(ConstMatrix rows, float* result) const {
  const ConstMatrix matrix = {axes.data(), components(), rows.columns, rows.columns};
  for (Index row = 0; row < rows.rows; ++row) {
    project_onto(rows.row(row), mean.data(), matrix, result + row * components());
  }
}

}  // namespace gatework
