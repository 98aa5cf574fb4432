// The CPU's Backend, with its kernels that work a row at a time.
#include "cpu/host_backend.hpp"
#include "cpu/kernels.hpp"
#include "cpu/narrow_tape.hpp"
#include "cpu/row_sums.hpp"
#include "cpu/tile.hpp"
#include "gatework/kernels/maths/adam.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"
#include "gatework/kernels/maths/normalisation.hpp"
#include "gatework/kernels/maths/pooling.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"
#include "gatework/kernels/maths/regression_error.hpp"
#include "gatework/kernels/maths/transformer.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// Rows picked by an index are far apart, so kernels ask for each this many rows early.
constexpr Index rows_ahead = 4;

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(Schedule schedule, int threads)
      : fused_(schedule == Schedule::fused),
        pool_{threads},
        scratch_(*this),
        packed_{Buffer(*this)} {}

  [[nodiscard]] int threads() const override { return pool_.threads; }

  using HostBackend::upload;
  void upload(ConstMatrix host, Matrix device) override {
    pool_.for_each_row(host.rows, host.rows * host.columns / 4,
                       [=](Index row) { copy_row(host.row(row), host.columns, device.row(row)); });
  }

  [[nodiscard]] Schedule schedule(int /*hidden*/) const override {
    return fused_ ? Schedule::fused : Schedule::stepwise;
  }

  double measure_peak() override {
    double rate = 0;
    pool_.parallel_region([&](int /*thread*/, int /*threads*/) {
      const double start = omp_get_wtime();
      const double operations = 2.0 * run_multiply_adds({precision()}, 4'000'000);
      const double own_rate = operations / (omp_get_wtime() - start);
#pragma omp critical
      rate += own_rate;
    });
    return rate;
  }

  void project(ConstMatrix x, const Weights& weights, const float* bias, Matrix y) override {
    if (uses_eigen()) return eigen::project(pool_, x, weights, bias, y);
    tiled::project(pool_, {precision()}, x, with_packed_copies(weights), bias, y);
  }

  void project_back(ConstMatrix dy, const Weights& weights, Matrix dx) override {
    if (uses_eigen()) return eigen::project_back(pool_, dy, weights, dx);
    tiled::project_back(pool_, gradient_format(), dy, with_packed_copies(weights), dx);
  }

  void add_gradients(ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias) override {
    if (uses_eigen()) return eigen::add_gradients(pool_, x, dy, d_weights, d_bias);
    tiled::add_gradients(pool_, gradient_format(), x, dy, d_weights, d_bias, scratch_);
  }

  void copy(ConstMatrix from, Matrix to) override {
    for_each_pair(from, to, [](Vector value, Vector /*old*/) { return value; });
  }

  void blend(ConstMatrix from, float share, Matrix to) override {
    for_each_pair(from, to,
                  [share](Vector value, Vector old) { return maths::blend(old, value, share); });
  }

  void add_scaled(ConstMatrix from, float factor, Matrix to) override {
    for_each_pair(from, to, [factor](Vector value, Vector old) {
      return maths::multiply_add(Vector(factor), value, old);
    });
  }

  void gather_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) override {
    pool_.for_each_row(to.rows, to.rows * to.columns, [=](Index row) {
      if (to.columns < vector_size)
        return Lanes(0, to.columns)
            .store(to.row(row), Lanes(0, to.columns).load(from.row(rows[row])));
      if (row + rows_ahead < to.rows) prefetch_row(from.row(rows[row + rows_ahead]), to.columns);
      copy_row(from.row(rows[row]), to.columns, to.row(row));
    });
  }

  void scatter_add_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) override {
    pool_.for_each_row(from.rows, from.rows * from.columns, [&](Index row) {
      if (row + rows_ahead < from.rows) prefetch_row(to.row(rows[row + rows_ahead]), to.columns);
      add_row(from.row(row), to.columns, to.row(rows[row]));
    });
  }

  void sum_row_groups(ConstMatrix from, RowGroups groups, Matrix to) override {
    const auto sum = to.columns <= vector_size ? sum_narrow_rows : sum_wide_rows<float>;
    pool_.for_each_row(to.rows, groups.size * std::max(to.columns, vector_size),
                       [&](Index group) { sum(from, groups, group, to); });
  }

  void add_rows(ConstMatrix from, float* sums) override { add_all_rows(from, sums); }

  void activate(Activation function, ConstMatrix x, Matrix y) override {
    for_each_value(y, [&](Index row, Lanes lanes) {
      return maths::activate(function, lanes.load(x.row(row)));
    });
  }

  void activate_back(Activation function, ConstMatrix y, ConstMatrix dy, Matrix dx) override {
    for_each_value(dx, [&](Index row, Lanes lanes) {
      return maths::activate_back(function, lanes.load(y.row(row)), lanes.load(dy.row(row)));
    });
  }

  void dropout(const DropoutMask& mask, ConstMatrix x, Matrix y) override {
    run_dropout(pool_, mask, x, y);
  }

  void pool(const Pooling& job, Matrix y) override {
    pool_.for_each_row(y.rows, job.x.rows * y.columns, [&](Index row) {
      for_each_lanes({0, y.columns},
                     [&](Lanes lanes) { lanes.store(y.row(row), maths::pool(job, row, lanes)); });
    });
  }

  void pool_back(const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx) override {
    pool_.for_each_row(y.rows, job.x.rows * y.columns, [&](Index row) {
      for_each_lanes({0, y.columns}, [&](Lanes lanes) {
        maths::pool_back(job, row, lanes, lanes.load(y.row(row)), lanes.load(dy.row(row)), dx);
      });
    });
  }

  void gelu(Matrix x) override {
    for_each_value(x, [&](Index row, Lanes lanes) { return maths::gelu(lanes.load(x.row(row))); });
  }

  void normalise(const Normalisation& job) override {
    pool_.for_each_row(job.y.rows, job.y.rows * job.y.columns,
                       [&](Index row) { maths::normalise_row<RowOfLanes>(job, row); });
  }

  void normalise_back(const NormalisationBack& job) override {
    pool_.for_each_row(job.x.rows, job.x.rows * job.x.columns,
                       [&](Index row) { maths::normalise_row_back<RowOfLanes>(job, row); });
  }

  void attend(const Attention& job) override { run_attention(pool_, job, scratch_); }

  void cross_entropy(const CrossEntropy& job) override {
    pool_.for_each_row(job.logits.rows, job.logits.rows * (128 + 4 * job.logits.columns),
                       [&](Index row) { maths::cross_entropy_row<RowOfLanes>(job, row); });
  }

  void regression_error(const RegressionError& job) override {
    pool_.for_each_row(job.output.rows, job.output.rows * job.output.columns,
                       [&](Index row) { maths::regression_error_row<RowOfLanes>(job, row); });
  }

  void add_squares(ConstMatrix gradient, RowList rows, float* total) override {
    auto* row_sums = scratch_.reserve<float>(rows.count);
    pool_.for_each_row(rows.count, rows.count * gradient.columns, [&](Index index) {
      Vector squares(0.0F);
      for_each_lanes({0, gradient.columns}, [&](Lanes lanes) {
        const Vector value = lanes.load(gradient.row(rows[index]));
        squares = maths::multiply_add(value, value, squares);
      });
      row_sums[index] = sum_of_lanes(squares);
    });
    double sum = *total;
    for (Index index = 0; index < rows.count; ++index) sum += row_sums[index];
    *total = static_cast<float>(sum);
  }

  void adam_all(std::span<const AdamUpdate> jobs) override {
    for (const AdamUpdate& job : jobs) adam(job);
  }

  void adam(const AdamUpdate& job) {
    const Index width = job.values.columns;
    pool_.for_each_row(job.rows.count, 4 * job.rows.count * width, [&](Index index) {
      if (job.rows.rows != nullptr && index + rows_ahead < job.rows.count) {
        for (const Matrix& matrix : {job.values, job.gradient, job.mean, job.square}) {
          prefetch_row(matrix.row(job.rows[index + rows_ahead]), width);
        }
      }
      for_each_lanes({0, width}, [&](Lanes lanes) { maths::adam_update(job, index, lanes); });
    });
  }

  [[nodiscard]] bool offers_narrow_tape(int hidden) const override {
    return fused_ && precision() != Precision::fp32 && hidden % (2 * line_size) == 0;
  }

  void add_recurrent_gradient(const Tape& tape, Matrix da, Matrix d_weights,
                              float* d_bias) override {
    if (!tape.narrow) return Backend::add_recurrent_gradient(tape, da, d_weights, d_bias);
    tiled::add_gradients<Bfloat16>(pool_, gradient_format(), unpacked(tape.h_prev), unpacked(da),
                                   d_weights, nullptr, scratch_);
    if (d_bias != nullptr) add_all_rows<Bfloat16>(unpacked(da), d_bias);
  }

  void sum_gate_gradients(const Tape& tape, RowGroups groups, Matrix to) override {
    if (!tape.narrow) return Backend::sum_gate_gradients(tape, groups, to);
    pool_.for_each_row(to.rows, groups.size * to.columns, [&](Index group) {
      sum_wide_rows<Bfloat16>(unpacked(tape.gates), groups, group, to);
    });
  }

 private:
  [[nodiscard]] Precision nearest_precision(Precision wanted) const override {
    return most_terms_a_word > 1 ? wanted : Precision::fp32;
  }
  [[nodiscard]] Format gradient_format() const { return {for_gradients(precision())}; }
  [[nodiscard]] bool uses_eigen() const { return !fused_ && precision() == Precision::fp32; }

  // The textbook loop keeps no packed weights, so they are packed again for each product.
  Weights with_packed_copies(const Weights& weights) {
    if (weights.for_forward != nullptr) return weights;
    packed_.fresh = false;
    return {weights.values, &packed_, &packed_};
  }

  void forward_gates(const ForwardRecurrence& job, const StepState& state) override {
    run_gate_kernel(job, state);
  }
  void backward_gates(const BackwardRecurrence& job, const StepState& state) override {
    run_gate_kernel(job, state);
  }
  void fused_forward(const ForwardRecurrence& job, Buffer& scratch) override {
    run_fused(pool_, {precision()}, job, scratch);
  }
  void fused_backward(const BackwardRecurrence& job, Buffer& scratch) override {
    run_fused(pool_, gradient_format(), job, scratch);
  }

  template <class Job>
  void run_gate_kernel(const Job& job, const StepState& state) {
    maths::with_cell(job.cell, [&]<class Cell>(Cell /*any*/) {
      pool_.for_each_row(state.h.rows, state.gates.rows * state.gates.columns, [&](Index slot) {
        for (Index direction = 0; direction < job.directions; ++direction) {
          const auto rows =
              maths::rows_of<Cell>(job, maths::step_of(job, slot, direction, state.time));
          const maths::StateRows own = maths::rows_of<Cell>(state, slot, direction, job.hidden);
          for_each_lanes({0, job.hidden},
                         [&](Lanes units) { maths::gate_kernel<Cell>(rows, own, units); });
        }
      });
    });
  }

  // result = compute(row, lanes) throughout.
  template <class Compute>
  void for_each_value(Matrix result, Compute compute) {
    pool_.for_each_row(result.rows, result.rows * result.columns, [&](Index row) {
      for_each_lanes({0, result.columns},
                     [&](Lanes lanes) { lanes.store(result.row(row), compute(row, lanes)); });
    });
  }

  // to = combine(from, to) throughout. Narrow rows with no gaps are taken many at a time.
  template <class Combine>
  void for_each_pair(ConstMatrix from, Matrix to, Combine combine) {
    const bool has_no_gaps = from.stride == to.columns && to.stride == to.columns;
    const Index height = has_no_gaps ? divide_up(1024, to.columns) : 1;
    pool_.for_each_row(divide_up(to.rows, height), to.rows * to.columns, [&](Index block) {
      const float* source = from.row(block * height);
      float* target = to.row(block * height);
      for_each_lanes({0, std::min(height, to.rows - block * height) * to.columns},
                     [&](Lanes lanes) {
                       lanes.store(target, combine(lanes.load(source), lanes.load(target)));
                     });
    });
  }

  bool fused_;
  ThreadPool pool_;
  Buffer scratch_;
  PackedCopy packed_;
};

}  // namespace

Backend* make_cpu_backend(Schedule schedule, int threads) {
  return new CpuBackend(schedule, threads);
}

}  // namespace gatework::GATEWORK_ISA
