// Bounded queues of jobs, and the threads that do them with one set of weights.
//
// Under load, each core takes a batch of jobs for itself. A job that comes alone gets all the
// cores. The two never run at once, so there are never more threads at work than cores.
//
// A large job is done a slice at a time, and the queues take turns, so a small job waits for one
// slice and not for the whole. A text cannot be sliced, so long ones always leave a core to others.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "gatework/kernels/devices.hpp"
#include "server/answers.hpp"

namespace gatework::server {

class Workers {
 public:
  // `settings` are those of the classifier's back end. It must outlive this, and is used by it.
  Workers(Classifier& classifier, BackendSettings settings);
  // The queues must be empty.
  ~Workers();

  // Returns false if too many are waiting.
  bool submit(Job job);

 private:
  // A queue for each: of jobs that are one slice, of those that are more, and of those whose next
  // text is long.
  enum Size : std::uint8_t { small, large, long_text };

  void enqueue(Job job);
  [[nodiscard]] std::size_t waiting() const;
  // The queue whose turn it is, among those that have a job that may start.
  [[nodiscard]] std::optional<Size> due_queue() const;
  void run(Classifier& classifier, bool has_all_cores);
  [[nodiscard]] bool is_turn_of_all_cores() const;
  [[nodiscard]] bool is_turn_of_one_core() const;
  void wake_whoever_is_due();
  std::vector<Job> take_batch(std::deque<Job>& queue, int threads);

  std::vector<std::unique_ptr<Backend>> backends_;  // of one thread each
  std::deque<Classifier> replicas_;
  std::mutex mutex_;
  std::condition_variable for_all_cores_;
  std::condition_variable for_one_core_;
  std::array<std::deque<Job>, 3> queues_;
  Size last_queue_ = long_text;
  std::size_t cores_on_long_texts_ = 0;
  std::size_t busy_cores_ = 0;
  bool are_all_taken_ = false;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gatework::server
