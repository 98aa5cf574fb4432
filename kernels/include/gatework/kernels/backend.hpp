// Everything that layers ask of a device. They are written against this and nothing else.
#pragma once

#include <optional>

#include "gatework/kernels/buffer.hpp"
#include "gatework/kernels/device_clock.hpp"
#include "gatework/kernels/products.hpp"
#include "gatework/kernels/recurrence.hpp"
#include "gatework/kernels/row_operations.hpp"
#include "gatework/kernels/training_operations.hpp"
#include "gatework/kernels/transformer_operations.hpp"

namespace gatework {

enum class Device { cpu, cuda };

// Operations take effect in order, but perhaps after they return: only `download` and
// `synchronise` wait. Sums have a fixed order, so equal inputs give equal bits. One thread may use
// a Backend at a time. Pointers are to the device's memory, and arguments do not overlap, unless
// their comments say otherwise.
class Backend : public Memory,
                public DeviceClock,
                public Products,
                public RowOperations,
                public RecurrenceOperations,
                public TransformerOperations,
                public TrainingOperations {
 public:
  [[nodiscard]] virtual Device device() const = 0;
  // How many the host may use, for these operations or for work beside them.
  [[nodiscard]] virtual int threads() const = 0;
  // That of the products, on either schedule. It is fp32 until it is set.
  [[nodiscard, gnu::always_inline]] Precision precision() const { return precision_; }
  // Takes the nearest that the device has, for all the networks and models that are made on it.
  void set_precision(Precision precision);
  // What a model gets whose recipe prefers this one: that, unless `set_precision` chose another.
  [[nodiscard]] Precision precision_for(Precision preferred) const;

  // The recurrence on the schedule that `schedule(job.hidden)` names. `scratch` is working room.
  void recur_forward(const ForwardRecurrence& job, Buffer& scratch);
  void recur_backward(const BackwardRecurrence& job, Buffer& scratch);
  // By default a tape is of floats, which the ordinary operations can read.
  [[nodiscard]] bool offers_narrow_tape(int /*hidden*/) const override { return false; }
  void add_recurrent_gradient(const Tape& tape, Matrix da, Matrix d_weights,
                              float* d_bias) override;
  void sum_gate_gradients(const Tape& tape, RowGroups groups, Matrix to) override;

 private:
  friend class PrecisionScope;

  // What the device runs when it is asked for this one. By default it has only fp32.
  [[nodiscard]] virtual Precision nearest_precision(Precision wanted) const;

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
