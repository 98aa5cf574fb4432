// A bounded queue of jobs, and the threads that do them with one set of weights.
//
// Under load, each core takes a batch of jobs for itself. A job that comes alone gets all the
// cores. The two never run at once, so there are never more threads at work than cores.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "gatework/kernels/devices.hpp"
#include "server/answers.hpp"

namespace gatework::server {

class Workers {
 public:
  // `settings` are those of the classifier's back end. It must outlive this, and is used by it.
  Workers(Classifier& classifier, BackendSettings settings);
  // The queue must be empty.
  ~Workers();

  // Returns false if the queue is full.
  bool submit(Job job);

 private:
  void run(Classifier& classifier, bool has_all_cores);
  [[nodiscard]] bool is_turn_of_all_cores() const;
  [[nodiscard]] bool is_turn_of_one_core() const;
  void wake_whoever_is_due();
  std::vector<Job> take_batch();

  std::vector<std::unique_ptr<Backend>> backends_;  // of one thread each
  std::deque<Classifier> siblings_;
  std::mutex mutex_;
  std::condition_variable for_all_cores_;
  std::condition_variable for_one_core_;
  std::deque<Job> queue_;
  std::size_t busy_cores_ = 0;
  bool are_all_taken_ = false;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gatework::server
