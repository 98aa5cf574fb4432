// At each step t of each direction, with a cell as kernels/maths/cell.hpp describes it:
//
//   h[t], c[t] = cell(x[t] W + b, h[t-1] U, c[t-1])        from the given state, or h = c = 0
//
// Only h[t-1] U has to wait for the step before. Everything else, forward and backward, is one
// large product over all positions at once.
//
// Recurrent dropout puts m * h[t-1] in place of h[t-1], with one mask m for all of a sequence's
// steps.
#include "gatework/core/layers/recurrent.hpp"

#include <fmt/core.h>

#include "gatework/core/layers/gru.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/rnn.hpp"
#include "gatework/kernels/maths/all_cells.hpp"

namespace gatework {
namespace {

Index gate_columns(Cell cell, Index hidden) { return maths::layout_of(cell).gates * hidden; }

}  // namespace

Recurrent::Recurrent(const Site& site, Cell cell, Settings settings, Initialiser bias)
    : backend_(site.backend()),
      cell_(cell),
      hidden_(settings.hidden),
      directions_(settings.bidirectional ? 2 : 1),
      all_steps_(settings.all_steps),
      dropout_rate_(settings.recurrent_dropout),
      by_token_(site.sequence_input().rows == Rows::tokens),
      input_{.backend = backend_,
             .weights =
                 site.add({.name = "input_weights",
                           .rows = site.input.width,
                           .columns = gate_columns(cell, hidden_) * directions_,
                           .initialiser = glorot(site.input.width, gate_columns(cell, hidden_))}),
             .bias = site.add({.name = "bias",
                               .columns = gate_columns(cell, hidden_) * directions_,
                               .initialiser = std::move(bias)})},
      recurrent_(site.add({.name = "recurrent_weights",
                           .rows = Index{hidden_} * directions_,
                           .columns = gate_columns(cell, hidden_),
                           .initialiser = orthogonal(hidden_)})),
      reset_bias_(maths::layout_of(cell).has_reset
                      ? &site.add({.name = "reset_bias", .columns = Index{hidden_} * directions_})
                      : nullptr),
      gates_(backend_),
      h_prev_(backend_),
      c_prev_(backend_),
      reset_input_(backend_),
      token_gates_(backend_),
      d_kept_(backend_),
      dropout_({site.name, site.number, {Rows::sequences}, 0, site.parameters, site.scratch},
               {dropout_rate_}),
      ones_(backend_),
      mask_(backend_),
      cache_(site.parameters, site.vocabulary),
      scratch_(backend_) {}

void Recurrent::forward(const Forward& at) {
  if (at.pass.records()) make_tape(at);
  if (at.pass.training && dropout_rate_ > 0) draw_mask(at);
  const Projection projection = project(at);
  ForwardRecurrence job = {recurrence(at.batch, at.pass), projection.rows, projection.row_of, at.y};
  job.state = parts_of(at.state);
  if (reset_bias_ != nullptr) job.reset_bias = reset_bias_->values().view().data;
  if (!all_steps_) {  // An empty sequence ends where it starts.
    at.state.data == nullptr ? backend_.zero(at.y) : backend_.copy(job.state.h, at.y);
  }
  backend_.recur_forward(job, scratch_);
}

void Recurrent::make_tape(const Forward& at) {
  // Other input is projected into the tape itself, as floats.
  is_narrow_ = by_token_ && backend_.offers_narrow_tape(hidden_);
  const Index positions = at.batch.count(Rows::positions);
  const Index width = is_narrow_ ? at.y.columns / 2 : at.y.columns;
  const maths::CellLayout layout = maths::layout_of(cell_);
  gates_.resize(positions, layout.gates * width);
  h_prev_.resize(positions, width);
  if (layout.carries) c_prev_.resize(positions, width);
  if (layout.has_reset) reset_input_.resize(positions, width);
}

void Recurrent::draw_mask(const Forward& at) {
  const Matrix mask = mask_.resize(at.batch.count(Rows::sequences), at.y.columns);
  if (ones_.rows() == 0)
    ones_ = tensor_of(backend_, std::vector(mask.columns, 1.0F), 1, mask.columns);
  const ConstMatrix ones = {ones_.view().data, mask.rows, mask.columns, 0};
  dropout_.forward({.batch = at.batch, .pass = at.pass, .x = ones, .y = mask});
}

// x W + b. After an embedding it depends on the token alone, so each distinct token is projected
// once a batch; and when the weights are not changing, frequent tokens only once at all.
Projection Recurrent::project(const Forward& at) {
  if (by_token_ && !at.pass.records()) return cache_.project(input_, at.batch, at.x);
  const Matrix rows = (by_token_ ? token_gates_ : gates_).resize(at.x.rows, input_.outputs());
  input_.forward(at.x, rows);
  return {rows, by_token_ ? at.batch.token_rows().device : nullptr};
}

// Backpropagation through time.
void Recurrent::backward(const Backward& at) {
  // 1. From each sequence's last step to its first, replace the recorded gates with da:
  //
  //      dh[t]          = dy[t] + m * (da[t+1] U^T)
  //      da[t], dc[t-1] = Cell::backward(gates[t], c[t-1], dh[t], dc[t])
  const Recurrence job = recurrence(at.batch, at.pass);
  go_back_through_time(job, at);

  // 2. Every step used the same U, so its gradient is a sum over them:  dU += (m * h[t-1])^T da[t]
  for (Index direction = 0; at.pass.training && direction < directions_; ++direction) {
    add_recurrent_gradients(job.tape.of_direction(direction, directions_), direction);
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

void Recurrent::go_back_through_time(Recurrence job, const Backward& at) {
  if (at.d_state.data == nullptr) return backend_.recur_backward({job, at.dy}, scratch_);
  job.state = parts_of(at.d_state);
  // A GRU's h goes on by two ways, whose gradients are kept apart until the end.
  if (cell_ == Cell::gru) {
    job.state.c = d_kept_.resize(at.d_state.rows, at.d_state.columns);
    backend_.zero(job.state.c);
  }
  // An output for each sequence is its last h, even if it has no step.
  if (!all_steps_) backend_.add_scaled(at.dy, 1, job.state.h);
  backend_.recur_backward({job, all_steps_ ? at.dy : ConstMatrix{}}, scratch_);
  if (cell_ == Cell::gru) backend_.add_scaled(job.state.c, 1, job.state.h);
}

// Behind a reset gate, the last part of h U has a gradient of its own, and so has its bias.
void Recurrent::add_recurrent_gradients(const Tape& tape, Index direction) {
  const Matrix d_u = recurrent_.gradient().view().row_range(direction * hidden_, hidden_);
  const Zone zone("weight gradients", product_operations(tape.gates.rows, d_u));
  const Index plain = d_u.columns - (reset_bias_ == nullptr ? 0 : hidden_);
  const Matrix da = tape.gates.column_range(0, tape.gates.columns - tape.reset_input.columns);
  backend_.add_recurrent_gradient(tape, da, d_u.column_range(0, plain), nullptr);
  if (reset_bias_ == nullptr) return;
  backend_.add_recurrent_gradient(tape, tape.reset_input, d_u.column_range(plain, hidden_),
                                  reset_bias_->gradient().view().data + direction * hidden_);
}

std::optional<Range> Recurrent::to_stream(StreamPlan& plan, Range x) const {
  if (reads_ahead()) return std::nullopt;
  const Range state = plan.add_state(state_width());
  const Range h = {state.begin, state.begin + hidden_};
  return plan.add_stage(
      {.operation = StreamStage::Operation::cell,
       .input = plan.product_for_cell(x, input_.weights, hidden_),
       .y = h,
       .recurrent = plan.product_for_cell(h, recurrent_, hidden_),
       .carried = state.end - hidden_,
       .next_h = plan.add_scratch(hidden_).begin,
       .bias = plan.keep(input_.bias).data,
       .reset_bias = reset_bias_ == nullptr ? nullptr : plan.keep(*reset_bias_).data,
       .cell = cell_});
}

Index Recurrent::state_width() const { return (cell_ == Cell::lstm ? 2 : 1) * output().width; }

RecurrentState Recurrent::parts_of(Matrix state) const {
  if (state.data == nullptr) return {};
  const Index width = output().width;
  const Matrix c = state.column_range(state.columns - width, width);
  return {state.column_range(0, width), maths::layout_of(cell_).carries ? c : Matrix{}};
}

Recurrence Recurrent::recurrence(const Batch& batch, Pass pass) {
  return {.sequences = batch.sequences(),
          .cell = cell_,
          .hidden = hidden_,
          .directions = directions_,
          .all_steps = all_steps_,
          .weights = recurrent_.weights(),
          .tape = pass.records() ? Tape{gates_.view(), h_prev_.view(), c_prev_.view(),
                                        reset_input_.view(), is_narrow_}
                                 : Tape{},
          .mask = pass.training ? mask_.view() : Matrix{}};
}

Recurrent::Settings Recurrent::settings() const {
  return {hidden_, directions_ == 2, all_steps_, dropout_rate_};
}

Shape Recurrent::output() const {
  return {all_steps_ ? Rows::positions : Rows::sequences, Index{hidden_} * directions_};
}

std::string Recurrent::describe() const {
  return fmt::format("{} hidden{}{}", hidden_, directions_ == 2 ? ", bidirectional" : "",
                     dropout_rate_ > 0 ? fmt::format(", dropout {}", dropout_rate_) : "");
}

bool Recurrent::runs_stepwise() const { return backend_.schedule(hidden_) == Schedule::stepwise; }

LayerSpec recurrent_layer(Cell cell, Recurrent::Settings settings) {
  if (cell == Cell::gru) return LayerSpec::of<Gru>(settings);
  if (cell == Cell::rnn) return LayerSpec::of<Rnn>(settings);
  const auto [hidden, bidirectional, all_steps, recurrent_dropout] = settings;
  return LayerSpec::of<Lstm>({hidden, bidirectional, all_steps, recurrent_dropout});
}

}  // namespace gatework
