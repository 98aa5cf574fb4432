#include "gatework/kernels/backend.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

bool has_no_steps(const Sequences& sequences) {
  return sequences.count == 0 || sequences.lengths[0] == 0;
}

// Of the products with U. A sequence's first step has none if its state is zero.
double fused_operations(const Recurrence& job) {
  const int spared = job.state.h.data == nullptr ? 1 : 0;
  Index steps = 0;
  for (int slot = 0; slot < job.sequences.count; ++slot) {
    steps += std::max(job.sequences.lengths[slot] - spared, 0);
  }
  return product_operations(steps, job.weights.values);
}

Index place_among(std::span<const std::string_view> names, std::string_view name,
                  const char* what) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw Error(fmt::format("{} must be one of {}", what, fmt::join(names, ", ")));
}

}  // namespace

void Backend::recur_forward(const ForwardRecurrence& job, Buffer& scratch) {
  if (has_no_steps(job.sequences)) return;
  if (schedule(job.hidden) == Schedule::stepwise) return stepwise_forward(*this, job, scratch);
  const Zone zone("recurrence", fused_operations(job));
  fused_forward(job, scratch);
}

void Backend::recur_backward(const BackwardRecurrence& job, Buffer& scratch) {
  if (has_no_steps(job.sequences)) return;
  if (schedule(job.hidden) == Schedule::stepwise) return stepwise_backward(*this, job, scratch);
  const Zone zone("BPTT", fused_operations(job));
  fused_backward(job, scratch);
}

void Backend::add_recurrent_gradient(const Tape& tape, Matrix da, Matrix d_weights, float* d_bias) {
  add_gradients(tape.h_prev, da, d_weights, d_bias);
}

void Backend::sum_gate_gradients(const Tape& tape, RowGroups groups, Matrix to) {
  sum_row_groups(tape.gates, groups, to);
}

std::string_view name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision precision_named(std::string_view name) {
  return static_cast<Precision>(place_among(precision_names, name, "precision"));
}

std::string_view name_of(Cell cell) { return cell_names.at(static_cast<std::size_t>(cell)); }

std::string title_of(Cell cell) {
  std::string title(name_of(cell));
  for (char& letter : title) letter = static_cast<char>(std::toupper(letter));
  return title;
}

Cell cell_named(std::string_view name) {
  return static_cast<Cell>(place_among(cell_names, name, "cell"));
}

Precision Backend::nearest_precision(Precision /*wanted*/) const { return Precision::fp32; }

void Backend::set_precision(Precision precision) {
  precision_ = nearest_precision(precision);
  chosen_precision_ = precision_;
}

Precision Backend::precision_for(Precision preferred) const {
  return chosen_precision_.value_or(nearest_precision(preferred));
}

PrecisionScope::PrecisionScope(Backend& backend, Precision precision)
    : backend_(backend),
      before_(std::exchange(backend.precision_, backend.nearest_precision(precision))) {}

PrecisionScope::~PrecisionScope() { backend_.precision_ = before_; }

}  // namespace gatework
