// The GPU's Backend, with its kernels that work an element at a time, and the module's entry.
#include "blas.hpp"
#include "gatework/kernels/cuda_module.hpp"
#include "gatework/kernels/maths/adam.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"
#include "gatework/kernels/maths/normalisation.hpp"
#include "gatework/kernels/maths/philox.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"
#include "gatework/kernels/maths/regression_error.hpp"
#include "gatework/kernels/maths/transformer.hpp"
#include "gatework/kernels/wording.hpp"
#include "kernels.hpp"
#include "marks.hpp"
#include "parts.cuh"
#include "sums.hpp"

namespace gatework::cuda {

template <class Cell, class Job>
void run_cells(Stream& stream, const Job& job, const StepState& state) {
  const Index rows = state.h.rows * job.directions;
  for_each_element(stream, rows, job.hidden, [=] __device__(Index row, Column unit) {
    const int slot = static_cast<int>(row) / job.directions;
    const int direction = static_cast<int>(row) % job.directions;
    const maths::Step step = maths::step_of(job, slot, direction, state.time);
    maths::gate_kernel<Cell>(maths::rows_of<Cell>(job, step),
                             maths::rows_of<Cell>(state, slot, direction, job.hidden), unit);
  });
}

template <class Job>
void run_gate_kernel(Stream& stream, const Job& job, const StepState& state) {
  maths::with_cell(job.cell,
                   [&]<class Cell>(Cell /*any*/) { run_cells<Cell>(stream, job, state); });
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const BackendSettings& settings)
      : fused_(settings.schedule == Schedule::fused),
        threads_(settings.threads),
        stream_(settings.card),
        blas_(stream_),
        scratch_(*this) {
    if (settings.tf32) set_precision(Precision::mixed);
  }

  // Work may still be queued that reads the staging memory. A failure can no longer be reported.
  ~CudaBackend() override { cudaStreamSynchronize(stream_.handle()); }

  [[nodiscard]] Device device() const override { return Device::cuda; }

  [[nodiscard]] int threads() const override { return threads_; }

  [[nodiscard]] Schedule schedule(int hidden) const override {
    return fused_ && can_fuse(stream_.card(), hidden) ? Schedule::fused : Schedule::stepwise;
  }

  double measure_peak() override { return cuda::measure_peak(stream_, scratch_); }

  void mark(const char* name) override { marks_.add(stream_, name); }
  std::vector<double> take_marks() override { return marks_.take(stream_); }

  void* allocate(std::size_t bytes) override {
    void* data = nullptr;
    const std::string action =
        "find " + std::to_string(bytes >> 20) + " MiB more on the " + stream_.card().name;
    const std::string if_full =
        ", lower the batch size, the token limit or the layers' sizes, or use " +
        setting::cpu_device.name();
    check(cudaMalloc(&data, bytes), action.c_str(), if_full.c_str());
    return data;
  }

  // It waits for queued work. If that has failed, the next call that is checked says so.
  void release(void* data, std::size_t /*bytes*/) noexcept override { cudaFree(data); }

  void upload(const void* host, std::size_t bytes, void* device) override {
    const Index size = bytes;
    stream_.upload({static_cast<const std::byte*>(host), 1, size, size},
                   {static_cast<std::byte*>(device), 1, size, size});
  }
  void upload(ConstMatrix host, Matrix device) override {
    stream_.upload(bytes_of(host), bytes_of(device));
  }
  void download(ConstMatrix device, Matrix host) override {
    stream_.download(bytes_of(device), bytes_of(host));
  }
  void synchronise() override { stream_.synchronise(); }
  void zero(Matrix matrix) override { stream_.zero(bytes_of(matrix)); }

  void project(ConstMatrix x, const Weights& weights, const float* bias, Matrix y) override {
    if (bias != nullptr && is_narrow(y)) return project_narrow(stream_, x, weights.values, bias, y);
    if (bias != nullptr) {
      for_each_element(stream_, y.rows, y.columns, [=] __device__(Index row, Column column) {
        column.store(y.row(row), column.load(bias));
      });
    }
    blas().multiply({x}, {weights.values}, bias == nullptr ? 0 : 1, y);
  }

  void project_back(ConstMatrix dy, const Weights& weights, Matrix dx) override {
    blas().multiply({dy}, {weights.values, true}, 0, dx);
  }

  void add_gradients(ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias) override {
    if (d_bias != nullptr && is_narrow(dy)) {
      return add_narrow_gradients(stream_, x, dy, d_weights, d_bias, scratch_);
    }
    blas().multiply({x, true}, {dy}, 1, d_weights);
    if (d_bias != nullptr) add_rows(dy, d_bias);
  }

  void copy(ConstMatrix from, Matrix to) override {
    for_each_element(stream_, to.rows, to.columns, [=] __device__(Index row, Column column) {
      column.store(to.row(row), column.load(from.row(row)));
    });
  }

  void copy_all(std::span<const Copy> copies) override {
    const auto extent_of = [](const Copy& copy) { return Extent{copy.to.rows, copy.to.columns}; };
    while (!copies.empty()) {
      for_each_part(stream_, take_parts(copies, extent_of),
                    [] __device__(const Copy& copy, OwnElements own) {
                      own.each([&](Index row, Column column) {
                        column.store(copy.to.row(row), column.load(copy.from.row(row)));
                      });
                    });
    }
  }

  void blend(ConstMatrix from, float share, Matrix to) override {
    for_each_element(stream_, to.rows, to.columns, [=] __device__(Index row, Column column) {
      column.store(to.row(row),
                   maths::blend(column.load(to.row(row)), column.load(from.row(row)), share));
    });
  }

  void add_scaled(ConstMatrix from, float factor, Matrix to) override {
    for_each_element(stream_, to.rows, to.columns, [=] __device__(Index row, Column column) {
      column.store(to.row(row), fmaf(factor, column.load(from.row(row)), column.load(to.row(row))));
    });
  }

  void gather_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) override {
    for_each_element(stream_, to.rows, to.columns, [=] __device__(Index row, Column column) {
      column.store(to.row(row), column.load(from.row(rows[row])));
    });
  }

  void scatter_add_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) override {
    for_each_element(stream_, from.rows, from.columns, [=] __device__(Index row, Column column) {
      to.row(rows[row])[column.number] += column.load(from.row(row));
    });
  }

  void sum_row_groups(ConstMatrix from, RowGroups groups, Matrix to) override {
    cuda::sum_row_groups(stream_, from, groups, to);
  }

  void add_row_groups(ConstMatrix from, RowGroups groups, RowList rows, Matrix to) override {
    cuda::add_row_groups(stream_, from, groups, rows, to);
  }

  void add_rows(ConstMatrix from, float* sums) override {
    cuda::add_rows(stream_, from, sums, scratch_);
  }

  void activate(Activation function, ConstMatrix x, Matrix y) override {
    for_each_element(stream_, y.rows, y.columns, [=] __device__(Index row, Column column) {
      column.store(y.row(row), maths::activate(function, column.load(x.row(row))));
    });
  }

  void activate_back(Activation function, ConstMatrix y, ConstMatrix dy, Matrix dx) override {
    for_each_element(stream_, y.rows, y.columns, [=] __device__(Index row, Column column) {
      column.store(dx.row(row), maths::activate_back(function, column.load(y.row(row)),
                                                     column.load(dy.row(row))));
    });
  }

  void dropout(const DropoutMask& mask, ConstMatrix x, Matrix y) override {
    for_each_element(stream_, x.rows, x.columns, [=] __device__(Index row, Column column) {
      const Index run = mask.offsets == nullptr ? row : find_run(mask.offsets, mask.runs, row);
      const std::uint64_t number = (row - mask.first_row(run)) * x.columns + column.number;
      const auto random = maths::dropout_draw(mask, run, number / maths::values_per_draw);
      const auto& [a, b, c, d] = random.word;
      const std::uint64_t word =
          number % 8 < 4 ? (number % 4 < 2 ? a : b) : (number % 4 < 2 ? c : d);
      const float factor = maths::DropoutFactor(mask.rate)(word >> number % 2 * 16);
      column.store(y.row(row), column.load(x.row(row)) * factor);
    });
  }

  void pool(const Pooling& job, Matrix y) override { cuda::pool(stream_, job, y); }

  void pool_back(const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx) override {
    cuda::pool_back(stream_, job, y, dy, dx);
  }

  void gelu(Matrix x) override {
    for_each_element(stream_, x.rows, x.columns, [=] __device__(Index row, Column column) {
      column.store(x.row(row), maths::gelu(column.load(x.row(row))));
    });
  }

  void normalise(const Normalisation& job) override {
    for_each_by_warp(stream_, job.y.rows,
                     [=] __device__(Index row) { maths::normalise_row<WarpRow>(job, row); });
  }

  void normalise_back(const NormalisationBack& job) override {
    for_each_by_warp(stream_, job.x.rows,
                     [=] __device__(Index row) { maths::normalise_row_back<WarpRow>(job, row); });
  }

  void attend(const Attention& job) override { cuda::attend(stream_, job, scratch_); }

  void cross_entropy(const CrossEntropy& job) override {
    for_each_element(stream_, job.logits.rows, 1, [=] __device__(Index row, Column /*column*/) {
      maths::cross_entropy_row<WholeRow>(job, row);
    });
  }

  void regression_error(const RegressionError& job) override {
    for_each_by_warp(stream_, job.output.rows,
                     [=] __device__(Index row) { maths::regression_error_row<WarpRow>(job, row); });
  }

  void add_squares(ConstMatrix gradient, RowList rows, float* total) override {
    const SomeRows only = {gradient, rows};
    cuda::sum_squares(stream_, {&only, 1}, {.total = total, .adds = true}, scratch_);
  }

  void sum_squares(std::span<const SomeRows> parts, float* total) override {
    if (parts.empty()) return zero({total, 1, 1, 1});
    cuda::sum_squares(stream_, parts, {.total = total, .adds = false}, scratch_);
  }

  void adam_all(std::span<const AdamUpdate> jobs) override {
    const auto extent_of = [](const AdamUpdate& job) {
      return Extent{job.rows.count, job.values.columns};
    };
    const auto update = [] __device__(const AdamUpdate& job, OwnElements own) {
      own.each([&](Index at, Column column) { maths::adam_update(job, at, column); });
    };
    while (!jobs.empty()) for_each_part(stream_, take_parts(jobs, extent_of), update);
  }

 private:
  [[nodiscard]] Precision nearest_precision(Precision wanted) const override {
    return wanted != Precision::fp32 && stream_.card().has_tf32 ? Precision::mixed
                                                                : Precision::fp32;
  }

  Blas& blas() {
    blas_.set_precision(precision());
    return blas_;
  }

  void forward_gates(const ForwardRecurrence& job, const StepState& state) override {
    run_gate_kernel(stream_, job, state);
  }
  void backward_gates(const BackwardRecurrence& job, const StepState& state) override {
    run_gate_kernel(stream_, job, state);
  }
  void fused_forward(const ForwardRecurrence& job, Buffer& /*scratch*/) override {
    run_fused(stream_, job);
  }
  void fused_backward(const BackwardRecurrence& job, Buffer& /*scratch*/) override {
    run_fused(stream_, job);
  }

  bool fused_;
  int threads_;
  Stream stream_;
  Marks marks_;
  Blas blas_;
  Buffer scratch_;
};

static CudaStatus describe_card() {
  if (!is_any_card_visible()) return {.description = "CUDA sees no card"};
  const Card card = find_card();
  return {.usable = true, .description = card.name, .blocks = card.threads / block_threads};
}

}  // namespace gatework::cuda

const gatework::CudaModule* gatework_cuda_module() {
  using namespace gatework;
  static constexpr CudaModule module = {
      .version = GATEWORK_VERSION,
      .use_wording = use_wording,
      .find_card = cuda::describe_card,
      .make_backend = [](const BackendSettings& settings) -> std::unique_ptr<Backend> {
        return std::make_unique<cuda::CudaBackend>(settings);
      }};
  return &module;
}
