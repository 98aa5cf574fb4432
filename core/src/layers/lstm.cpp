// At each step t of each direction, with the cell of kernels/maths/lstm_cell.hpp:
//
//   a[t]       = x[t] W + b + h[t-1] U
//   h[t], c[t] = cell(a[t], c[t-1])            from h = c = 0
//
// Only h[t-1] U has to wait for the step before. Everything else, forward and backward, is one
// large product over all positions at once.
//
// Recurrent dropout puts m * h[t-1] in place of h[t-1], with one mask m for all of a sequence's
// steps.
#include "gatework/core/layers/lstm.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace gatework {
namespace {

// A forget bias of 1 lets the cell keep its memory from the start of training.
Initialiser open_forget_gates(Index hidden) {
  return [hidden](Random& /*random*/, Matrix bias) {
    for (Index gate = hidden; gate < bias.columns; gate += 4 * hidden) {
      std::fill_n(bias.data + gate, hidden, 1.0F);
    }
  };
}

}  // namespace

Lstm::Lstm(const Site& site, Settings settings)
    : backend_(site.backend()),
      hidden_(settings.hidden),
      directions_(settings.bidirectional ? 2 : 1),
      all_steps_(settings.all_steps),
      dropout_rate_(settings.recurrent_dropout),
      by_token_(site.sequence_input().rows == Rows::tokens),
      input_{.backend = backend_,
             .weights = site.add({.name = "input_weights",
                                  .rows = site.input.width,
                                  .columns = Index{4} * hidden_ * directions_,
                                  .initialiser = glorot(site.input.width, Index{4} * hidden_)}),
             .bias = site.add({.name = "bias",
                               .columns = Index{4} * hidden_ * directions_,
                               .initialiser = open_forget_gates(hidden_)})},
      recurrent_(site.add({.name = "recurrent_weights",
                           .rows = Index{hidden_} * directions_,
                           .columns = Index{4} * hidden_,
                           .initialiser = orthogonal(hidden_)})),
      gates_(backend_),
      h_prev_(backend_),
      c_prev_(backend_),
      token_gates_(backend_),
      dropout_({site.name, site.number, {Rows::sequences}, 0, site.parameters, site.scratch},
               {dropout_rate_}),
      ones_(backend_),
      mask_(backend_),
      cache_(site.parameters, site.vocabulary),
      scratch_(backend_) {}

void Lstm::forward(const Forward& at) {
  const Index positions = at.batch.count(Rows::positions);
  if (at.pass.records()) {
    // Other input is projected into the tape itself, as floats.
    is_narrow_ = by_token_ && backend_.offers_narrow_tape(hidden_);
    const Index width = is_narrow_ ? at.y.columns / 2 : at.y.columns;
    gates_.resize(positions, 4 * width);
    h_prev_.resize(positions, width);
    c_prev_.resize(positions, width);
  }
  if (at.pass.training && dropout_rate_ > 0) draw_mask(at);
  const Projection projection = project(at);
  if (!all_steps_) backend_.zero(at.y);  // the final state of an empty sequence
  backend_.recur_forward({recurrence(at.batch, at.pass), projection.rows, projection.row_of, at.y},
                         scratch_);
}

void Lstm::draw_mask(const Forward& at) {
  const Matrix mask = mask_.resize(at.batch.count(Rows::sequences), at.y.columns);
  if (ones_.rows() == 0)
    ones_ = tensor_of(backend_, std::vector(mask.columns, 1.0F), 1, mask.columns);
  const ConstMatrix ones = {ones_.view().data, mask.rows, mask.columns, 0};
  dropout_.forward({.batch = at.batch, .pass = at.pass, .x = ones, .y = mask});
}

// x W + b. After an embedding it depends on the token alone, so each distinct token is projected
// once a batch; and when the weights are not changing, frequent tokens only once at all.
Projection Lstm::project(const Forward& at) {
  if (by_token_ && !at.pass.records()) return cache_.project(input_, at.batch, at.x);
  const Matrix rows = (by_token_ ? token_gates_ : gates_).resize(at.x.rows, input_.outputs());
  input_.forward(at.x, rows);
  return {rows, by_token_ ? at.batch.token_rows().device : nullptr};
}

// Backpropagation through time.
void Lstm::backward(const Backward& at) {
  // 1. From each sequence's last step to its first, replace the recorded gates with da:
  //
  //      dh[t]          = dy[t] + m * (da[t+1] U^T)
  //      da[t], dc[t-1] = cell_backward(gates[t], c[t-1], dh[t], dc[t])
  const Recurrence job = recurrence(at.batch, at.pass);
  backend_.recur_backward({job, at.dy}, scratch_);

  // 2. Every step used the same U, so its gradient is a sum over them:  dU += (m * h[t-1])^T da[t]
  const Index hidden = hidden_;
  for (Index direction = 0; at.pass.training && direction < directions_; ++direction) {
    const Matrix d_u = recurrent_.gradient().view().row_range(direction * hidden, hidden);
    const Zone zone("weight gradients", product_operations(gates_.rows(), d_u));
    backend_.add_recurrent_gradient(job.tape.of_direction(direction, directions_), d_u);
  }

  // 3. The rest is a dense layer's:  dW += x^T da,  db += da,  dx = da W^T.
  //    Positions with the same token had the same x, so their da can be added up first.
  if (by_token_) {
    const Zone zone("sums by token");
    backend_.sum_gate_gradients(job.tape, at.batch.positions_by_token(), token_gates_.view());
  }
  const ConstMatrix da = by_token_ ? token_gates_.view() : gates_.view();
  input_.backward(at.pass, at.x, da, at.dx);
}

Recurrence Lstm::recurrence(const Batch& batch, Pass pass) {
  return {.sequences = batch.sequences(),
          .hidden = hidden_,
          .directions = directions_,
          .all_steps = all_steps_,
          .weights = recurrent_.weights(),
          .tape = pass.records() ? Tape{gates_.view(), h_prev_.view(), c_prev_.view(), is_narrow_}
                                 : Tape{},
          .mask = pass.training ? mask_.view() : Matrix{}};
}

Lstm::Settings Lstm::settings() const {
  return {hidden_, directions_ == 2, all_steps_, dropout_rate_};
}

Shape Lstm::output() const {
  return {all_steps_ ? Rows::positions : Rows::sequences, Index{hidden_} * directions_};
}

std::string Lstm::describe() const {
  return fmt::format("{} hidden{}{}", hidden_, directions_ == 2 ? ", bidirectional" : "",
                     dropout_rate_ > 0 ? fmt::format(", dropout {}", dropout_rate_) : "");
}

bool Lstm::runs_stepwise() const { return backend_.schedule(hidden_) == Schedule::stepwise; }

}  // namespace gatework
