#include <algorithm>

#include "graphs.hpp"

namespace gatework::cuda {
namespace {

// Enough for both passes of several layers, on full batches and on an epoch's short last one.
constexpr std::size_t most_remembered = 32;

std::int64_t address_of(const void* data) { return reinterpret_cast<std::int64_t>(data); }

void add(Signature& signature, std::initializer_list<ConstMatrix> matrices) {
  for (const ConstMatrix& matrix : matrices) {
    signature.insert(signature.end(), {address_of(matrix.data), matrix.stride});
  }
}

Signature shared_part(const Recurrence& job, const StepState& state, Precision precision) {
  const Sequences& sequences = job.sequences;
  Signature signature = {sequences.count,
                         job.hidden,
                         job.directions,
                         job.all_steps ? 1 : 0,
                         static_cast<int>(precision),
                         address_of(sequences.offsets),
                         address_of(sequences.order)};
  signature.insert(signature.end(), sequences.lengths, sequences.lengths + sequences.count);
  add(signature, {job.weights.values, job.tape.gates, job.tape.h_prev, job.tape.c_prev, job.mask,
                  state.gates, state.h, state.c});
  return signature;
}

Owned<cudaGraphExec_t> record(Stream& stream, const std::function<void()>& loop) {
  cudaGraph_t recorded = nullptr;
  check(cudaStreamBeginCapture(stream.handle(), cudaStreamCaptureModeThreadLocal), "record a loop");
  try {
    loop();
  } catch (...) {
    if (cudaStreamEndCapture(stream.handle(), &recorded) == cudaSuccess) cudaGraphDestroy(recorded);
    throw;
  }
  check(cudaStreamEndCapture(stream.handle(), &recorded), "record a loop");
  const Owned<cudaGraph_t> graph(recorded, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, recorded, 0), "record a loop");
  return {ready, cudaGraphExecDestroy};
}

}  // namespace

Signature signature_of(const LstmForward& job, const StepState& state, Precision precision) {
  Signature signature = shared_part(job, state, precision);
  add(signature, {job.projected, job.output});
  signature.push_back(address_of(job.row_of));
  return signature;
}

Signature signature_of(const LstmBackward& job, const StepState& state, Precision precision) {
  Signature signature = shared_part(job, state, precision);
  add(signature, {job.d_output});
  return signature;
}

void Graphs::run(Stream& stream, Signature signature, const std::function<void()>& loop) {
  const auto found = std::ranges::find(seen_, signature, &Seen::signature);
  if (found == seen_.end()) {
    seen_.push_front({std::move(signature)});
    if (seen_.size() > most_remembered) seen_.pop_back();
    return loop();
  }
  seen_.splice(seen_.begin(), seen_, found);
  if (!found->graph) found->graph = record(stream, loop);
  check(cudaGraphLaunch(found->graph.get(), stream.handle()), "replay a loop");
}

}  // namespace gatework::cuda
