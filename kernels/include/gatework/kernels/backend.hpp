// Everything that layers ask of a device. They are written against this and nothing else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gatework/kernels/buffer.hpp"
#include "gatework/kernels/operations.hpp"
#include "gatework/kernels/recurrence.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

enum class Device { cpu, cuda };

enum class Schedule {
  stepwise,  // the textbook loop: a library's matrix product and a gate kernel at each step
  fused,     // products and gates in one hand-written kernel
};

// Operations take effect in order, but perhaps after they return: only `download` and
// `synchronise` wait. Sums have a fixed order, so equal inputs give equal bits. One thread may use
// a Backend at a time.
class Backend : public Memory {
 public:
  [[nodiscard]] virtual Device device() const = 0;
  // How many the host may use, for these operations or for work beside them.
  [[nodiscard]] virtual int threads() const = 0;
  // The schedule that an LSTM of this size gets.
  [[nodiscard]] virtual Schedule schedule(int hidden) const = 0;
  // That of the products, on either schedule. It is fp32 until it is set.
  [[nodiscard, gnu::always_inline]] Precision precision() const { return precision_; }
  // Takes the nearest that the device has, for all the networks and models that are made on it.
  void set_precision(Precision precision);
  // What a model gets whose recipe prefers this one: that, unless `set_precision` chose another.
  [[nodiscard]] Precision precision_for(Precision preferred) const;
  // Runs multiply-adds with nothing to wait for, and returns floating-point operations a second.
  virtual double measure_peak() = 0;

  // For a Profiler. `mark` notes when the work so far is done, and names the work that follows.
  virtual void mark(const char* name) = 0;
  // The seconds from the first mark to each, after which they are forgotten.
  virtual std::vector<double> take_marks() = 0;

  // The host's memory may be reused as soon as these return.
  virtual void upload(const void* host, std::size_t bytes, void* device) = 0;
  virtual void upload(ConstMatrix host, Matrix device) = 0;
  virtual void download(ConstMatrix device, Matrix host) = 0;
  virtual void synchronise() = 0;
  virtual void zero(Matrix matrix) = 0;

  // y = x W + bias, where `bias` may be null.
  virtual void project(ConstMatrix x, const Weights& weights, const float* bias, Matrix y) = 0;
  // dx = dy W^T
  virtual void project_back(ConstMatrix dy, const Weights& weights, Matrix dx) = 0;
  // dW += x^T dy, and d_bias += the sum of dy's rows unless it is null.
  virtual void add_gradients(ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias) = 0;

  virtual void copy(ConstMatrix from, Matrix to) = 0;
  // to += share * (from - to)
  virtual void blend(ConstMatrix from, float share, Matrix to) = 0;
  // to += factor * from
  virtual void add_scaled(ConstMatrix from, float factor, Matrix to) = 0;
  // to[r] = from[rows[r]]
  virtual void gather_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) = 0;
  // to[rows[r]] += from[r], where `rows` are distinct
  virtual void scatter_add_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) = 0;
  // to[g] = the weighted sum of the rows of `from` in group g
  virtual void sum_row_groups(ConstMatrix from, RowGroups groups, Matrix to) = 0;

  // y = f(x), and dx = dy f'(x) given y. The output may be the input.
  virtual void activate(Activation function, ConstMatrix x, Matrix y) = 0;
  virtual void activate_back(Activation function, ConstMatrix y, ConstMatrix dy, Matrix dx) = 0;
  // y = x * mask / (1 - rate). The backward pass is the same operation.
  virtual void dropout(const DropoutMask& mask, ConstMatrix x, Matrix y) = 0;
  // y has a row for each sequence.
  virtual void pool(const Pooling& job, Matrix y) = 0;
  virtual void pool_back(const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx) = 0;

  // The parts of a transformer, forward only. `gelu` works in place.
  virtual void gelu(Matrix x) = 0;
  virtual void normalise(const Normalisation& job) = 0;
  virtual void attend(const Attention& job) = 0;

  virtual void cross_entropy(const CrossEntropy& job) = 0;
  // *total += the sum of the squares in some of the gradient's rows
  virtual void add_squares(ConstMatrix gradient, RowList rows, float* total) = 0;
  virtual void adam(const AdamUpdate& job) = 0;

  // Each of these stands for several of the operations above, so that a GPU needs only one launch.
  virtual void copy_all(std::span<const Copy> copies) = 0;
  // to[rows[g]] += the weighted sum of the rows of `from` in group g, where `rows` are distinct
  virtual void add_row_groups(ConstMatrix from, RowGroups groups, RowList rows, Matrix to) = 0;
  // *total = the sum of the squares in all the parts
  virtual void sum_squares(std::span<const SomeRows> parts, float* total) = 0;
  virtual void adam_all(std::span<const AdamUpdate> jobs) = 0;

  // The recurrence on the schedule that `schedule(job.hidden)` names. `scratch` is working room.
  void lstm_forward(const LstmForward& job, Buffer& scratch);
  void lstm_backward(const LstmBackward& job, Buffer& scratch);
  // Whether those two take a narrow tape at this size, in the present precision.
  [[nodiscard]] virtual bool offers_narrow_tape(int hidden) const;
  // `add_gradients` and `sum_row_groups` on any tape, once it has the gates' gradient da:
  // dU += h_prev^T da for one direction, and to[g] = the sum of da's rows in group g.
  virtual void add_recurrent_gradient(const LstmTape& tape, Matrix d_weights);
  virtual void sum_gate_gradients(const LstmTape& tape, RowGroups groups, Matrix to);

 private:
  friend class PrecisionScope;

  // What the device runs when it is asked for this one. By default it has only fp32.
  [[nodiscard]] virtual Precision nearest_precision(Precision wanted) const;

  // `stepwise`: the loop is written once, in stepwise.cpp, around a device's gate kernels.
  void stepwise_forward(const LstmForward& job, Buffer& scratch);
  void stepwise_backward(const LstmBackward& job, Buffer& scratch);
  virtual void forward_gates(const LstmForward& job, const StepState& state) = 0;
  virtual void backward_gates(const LstmBackward& job, const StepState& state) = 0;

  // `fused`: the whole recurrence. At least one sequence is not empty.
  virtual void fused_forward(const LstmForward& job, Buffer& scratch) = 0;
  virtual void fused_backward(const LstmBackward& job, Buffer& scratch) = 0;

  Precision precision_ = Precision::fp32;
  std::optional<Precision> chosen_precision_;
};

// While it lives, the Backend's products have this precision, or the nearest that the device has.
class PrecisionScope {
 public:
  PrecisionScope(Backend& backend, Precision precision);
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;
  ~PrecisionScope();

 private:
  Backend& backend_;
  Precision before_;
};

}  // namespace gatework
