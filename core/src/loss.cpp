#include "gatework/core/loss.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

CrossEntropyLoss::CrossEntropyLoss(Backend& backend)
    : backend_(backend), d_logits_(backend), pending_(backend) {}

ConstMatrix CrossEntropyLoss::add(ConstMatrix logits, const Batch& batch) {
  const Batch::List labels = batch.labels();
  if (std::ssize(labels.host) != logits.rows) {
    throw Error(fmt::format("cross-entropy needs a label for each of {} rows of logits, and has {}",
                            logits.rows, labels.host.size()));
  }
  for (const std::int32_t label : labels.host) {
    if (label >= 0 && label < classes_of(logits.columns)) continue;
    throw Error(fmt::format("the label {} is outside the network's classes, 0 to {}", label,
                            classes_of(logits.columns) - 1));
  }
  if (pending_rows_ + logits.rows > pending_.rows()) {
    collect();
    pending_.resize(std::max<Index>(logits.rows, 4096), 2);
    host_scores_.resize(pending_.rows() * 2);
  }
  backend_.cross_entropy({.logits = logits,
                          .labels = labels.device,
                          .gradient_scale = 1.0F / static_cast<float>(logits.rows),
                          .d_logits = d_logits_.resize(logits.rows, logits.columns),
                          .scores = pending_.view().row_range(pending_rows_, logits.rows)});
  pending_rows_ += logits.rows;
  return d_logits_.view();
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
  return {totals_.examples, totals_.loss / count, totals_.accuracy / count};
}

void CrossEntropyLoss::reset() {
  pending_rows_ = 0;
  totals_ = {};
}

}  // namespace gatework
