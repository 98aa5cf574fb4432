#include "gatework/core/loss.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

ConstMatrix Loss::add(ConstMatrix output, const Batch& batch, Index whole) {
  const Zone zone("loss");
  return add_part(output, batch, std::max<Index>({whole, output.rows, 1}));
}

Validation Loss::validate(const HeldOut& held_out) {
  Network& network = held_out.network;
  reset();
  for_each_batch(network, held_out.examples, {0, held_out.examples.size()},
                 [&] { add(network.forward(), network.batch()); });
  return {score(), network.calibration()};
}

RowLoss::RowLoss(Backend& backend, Index voters)
    : voters_(voters), d_output_(backend), pending_(backend) {}

Matrix RowLoss::room_for_scores(Index rows) {
  const Index scores = voters_ * rows;
  if (pending_rows_ + scores > pending_.rows()) {
    collect();
    pending_.resize(std::max<Index>(scores, 4096), 2);
    host_scores_.resize(pending_.rows() * 2);
  }
  pending_rows_ += scores;
  return pending_.view().row_range(pending_rows_ - scores, scores);
}

Matrix RowLoss::room_for_gradient(ConstMatrix output) {
  return d_output_.resize(output.rows, output.columns);
}

void RowLoss::collect() {
  const Matrix scores = {host_scores_.data(), pending_rows_, 2, 2};
  backend().download(pending_.view().row_range(0, pending_rows_), scores);
  for (Index row = 0; row < scores.rows; ++row) {
    totals_.loss += scores.row(row)[0];
    totals_.accuracy += scores.row(row)[1];
  }
  totals_.examples += pending_rows_;
  pending_rows_ = 0;
}

Score RowLoss::score() {
  collect();
  const double count = std::max<Index>(totals_.examples, 1);
  return {totals_.examples / voters_, totals_.loss / count, totals_.accuracy / count};
}

void RowLoss::reset() {
  pending_rows_ = 0;
  totals_ = {};
}

ConstMatrix RegressionLoss::add_part(ConstMatrix output, const Batch& batch, Index whole) {
  const ConstMatrix targets = batch.targets();
  if (targets.rows != output.rows || (targets.columns != output.columns && output.rows > 0)) {
    throw Error(fmt::format("the output is {} x {}, but its targets are {} x {}", output.rows,
                            output.columns, targets.rows, targets.columns));
  }
  const Matrix d_output = room_for_gradient(output);
  backend().regression_error({.output = output,
                              .targets = targets,
                              .weights = batch.target_weights(),
                              .is_absolute = is_absolute_,
                              .gradient_scale = 1.0F / whole,
                              .d_output = d_output,
                              .scores = room_for_scores(output.rows)});
  return d_output;
}

CrossEntropyLoss::CrossEntropyLoss(Backend& backend, std::span<const float> class_weights,
                                   Index voters)
    : RowLoss(backend, voters),
      host_class_weights_(std::from_range, class_weights),
      class_weights_(backend) {
  if (class_weights.empty()) return;
  class_weights_ = tensor_of(backend, class_weights, 1, std::ssize(class_weights));
}

ConstMatrix CrossEntropyLoss::add_part(ConstMatrix logits, const Batch& batch, Index whole) {
  const Index columns = logits.columns / voters();
  check_labels(batch.labels().host, logits.rows, classes_of(columns), class_weights_.columns(),
               true);
  leave_out(std::ranges::count(batch.labels().host, no_label));
  const Matrix d_logits = room_for_gradient(logits);
  backend().cross_entropy({.logits = logits,
                           .voters = voters(),
                           .labels = batch.labels().device,
                           .class_weights = class_weights_.view().data,
                           .gradient_scale = 1.0F / whole,
                           .d_logits = d_logits,
                           .scores = room_for_scores(logits.rows)});
  return d_logits;
}

Validation CrossEntropyLoss::validate(const HeldOut& held_out) {
  if (held_out.examples.inputs()[0].per_step) {
    CrossEntropyLoss unweighted(backend(), {}, voters());
    return unweighted.Loss::validate(held_out);
  }
  const Votes votes = votes_of(held_out.network, held_out.predict());
  const Truth truth = {held_out.examples.labels(), host_class_weights_};
  const Calibration& start = held_out.network.calibration();
  const Calibration calibration = held_out.calibrate ? start.fitted(votes, truth) : start;
  return {calibration.score(votes, truth), calibration};
}

std::unique_ptr<Loss> default_loss(const Network& network, Dataset examples,
                                   std::span<const float> class_weights) {
  const Examples first = examples.inputs().empty() ? Examples{} : examples.inputs()[0];
  if (!first.targets.empty() || first.maker != nullptr) {
    return std::make_unique<SquaredErrorLoss>(network.backend());
  }
  if (!first.per_step) class_count(network);
  return std::make_unique<CrossEntropyLoss>(network.backend(), class_weights,
                                            network.calibration().voters());
}

}  // namespace gatework
