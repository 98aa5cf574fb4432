#include "gatework/core/loss.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

CrossEntropyLoss::CrossEntropyLoss(Backend& backend, std::span<const float> class_weights,
                                   Index voters)
    : backend_(backend),
      voters_(voters),
      class_weights_(backend),
      d_logits_(backend),
      pending_(backend) {
  if (class_weights.empty()) return;
  class_weights_.resize(1, std::ssize(class_weights));
  class_weights_.upload(class_weights);
}

void check_labels(std::span<const std::int32_t> labels, Index examples, Index classes,
                  Index class_weights) {
  if (std::ssize(labels) != examples) {
    throw Error(fmt::format("cross-entropy needs a label for each of {} rows of logits, and has {}",
                            examples, labels.size()));
  }
  if (class_weights != 0 && class_weights != classes) {
    throw Error(fmt::format("there are {} class weights for {} classes", class_weights, classes));
  }
  for (const std::int32_t label : labels) {
    if (label >= 0 && label < classes) continue;
    throw Error(
        fmt::format("the label {} is outside the network's classes, 0 to {}", label, classes - 1));
  }
}

ConstMatrix CrossEntropyLoss::add(ConstMatrix logits, const Batch& batch, Index whole) {
  const Index columns = logits.columns / voters_;
  check_labels(batch.labels().host, logits.rows, classes_of(columns), class_weights_.columns());
  if (pending_rows_ + voters_ * logits.rows > pending_.rows()) {
    collect();
    pending_.resize(std::max<Index>(voters_ * logits.rows, 4096), 2);
    host_scores_.resize(pending_.rows() * 2);
  }
  const Matrix d_logits = d_logits_.resize(logits.rows, logits.columns);
  for (Index first = 0; first < logits.columns; first += columns) {
    backend_.cross_entropy({.logits = logits.column_range(first, columns),
                            .labels = batch.labels().device,
                            .class_weights = class_weights_.view().data,
                            .gradient_scale = 1.0F / std::max(whole, logits.rows),
                            .d_logits = d_logits.column_range(first, columns),
                            .scores = pending_.view().row_range(pending_rows_, logits.rows)});
    pending_rows_ += logits.rows;
  }
  return d_logits;
}

void CrossEntropyLoss::collect() {
  const Matrix scores = {host_scores_.data(), pending_rows_, 2, 2};
  backend_.download(pending_.view().row_range(0, pending_rows_), scores);
  for (Index row = 0; row < scores.rows; ++row) {
    totals_.loss += scores.row(row)[0];
    totals_.accuracy += scores.row(row)[1];
  }
  totals_.examples += pending_rows_;
  pending_rows_ = 0;
}

Score CrossEntropyLoss::score() {
  collect();
  const double count = std::max<Index>(totals_.examples, 1);
  return {totals_.examples / voters_, totals_.loss / count, totals_.accuracy / count};
}

void CrossEntropyLoss::reset() {
  pending_rows_ = 0;
  totals_ = {};
}

}  // namespace gatework
