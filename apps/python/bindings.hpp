// What the parts of the Python module have in common.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "gatework/core/lstm_record.hpp"
#include "gatework/core/lstm_stack.hpp"
#include "gatework/core/stream.hpp"
#include "gatework/io/model_file.hpp"

namespace gatework::python {

namespace nb = nanobind;

template <class T>
using Given = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

// A NumPy array that takes over the values.
template <class T>
nb::object to_array(std::vector<T> values, const std::vector<Index>& shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* any) noexcept { delete static_cast<std::vector<T>*>(any); });
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  kept->reserve(1);  // an array needs an address even if it is empty
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), extents.size(), extents.data(), owner));
}

// While one lives, os.fork() waits: the child would get an object that is locked and half changed,
// and no thread to finish with it.
class CallInProgress {
 public:
  // Throws if this thread is already in a call with that lock, as a signal's handler may be.
  explicit CallInProgress(const std::mutex& lock);
  CallInProgress(const CallInProgress&) = delete;
  CallInProgress& operator=(const CallInProgress&) = delete;
  ~CallInProgress();

 private:
  const std::mutex& lock_;
  const CallInProgress* outer_;  // on this thread
};

// Runs `work` without the interpreter's lock, and with an object's own.
template <class Work>
auto unlocked(std::mutex& mutex, Work work) {
  const nb::gil_scoped_release release;
  const CallInProgress call(mutex);
  const std::scoped_lock lock(mutex);
  return work();
}

// For such work to call now and then. Throws KeyboardInterrupt after Ctrl-C.
void heed_signals();

// `device` is "auto", "cpu" or "cuda", and 0 threads means all. `operations` is as in DeviceChoice.
std::unique_ptr<Backend> open_device(const std::string& device, int threads,
                                     std::function<double()> operations = {});

// Heeds signals, and gives `say` a line for each epoch.
TrainingObserver training_observer(const std::function<void(std::string)>& say, TaskKind task);

struct BoundStream {
  Stream stream;
  std::optional<Calibration> to_probabilities;  // none leaves the output as it is
};

// Gives one network's streams the same copy of its weights, for as long as those do not change.
class StreamSource {
 public:
  Stream make(const Network& network);

 private:
  std::optional<Stream> unused_;
  std::uint64_t version_ = 0;
};

nb::dict to_dict(StateDict&& state);
nb::list to_python(std::vector<LstmRecord> records);

void bind_classifier(nb::module_& module);
void bind_forecaster(nb::module_& module);
void bind_network(nb::module_& module);
void bind_stack(nb::module_& module);
void bind_stream(nb::module_& module);

}  // namespace gatework::python
