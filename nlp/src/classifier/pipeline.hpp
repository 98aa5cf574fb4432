// Takes examples one at a time, and gives their predictions a batch at a time, in order.
//
// Reading, tokenizing and printing are one thread's work, and would leave the other cores idle. So
// an LSTM scores each batch in the background, while the caller prints the last and reads the next.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "gatework/nlp/classifier.hpp"

namespace gatework {

class Classifier::Pipeline {
 public:
  // `on_batch` is called on the caller's own thread.
  Pipeline(Classifier& classifier, std::function<void(std::span<const Prediction>)> on_batch);

  void add(const Example& example);
  // Gives the predictions for all the examples so far.
  void flush();
  [[nodiscard]] std::int64_t cut_rows() const { return cut_rows_; }

 private:
  void start_batch();
  void score_in_background(const std::stop_token& stop);

  Classifier& classifier_;
  std::function<void(std::span<const Prediction>)> on_batch_;
  bool can_overlap_;
  std::int64_t cut_rows_ = 0;

  std::future<std::vector<Prediction>> pending_;
  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::packaged_task<std::vector<Prediction>()> task_;
  // One for all the batches, since each new thread would start OpenMP threads of its own.
  std::jthread background_;
};

}  // namespace gatework
