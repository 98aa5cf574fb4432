// Takes examples one at a time, and gives their predictions a batch at a time, in order.
//
// Reading, tokenizing and printing are one thread's work, and would leave the other cores idle. So
// an LSTM scores each batch in the background, while the caller prints the last and reads the next.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "gatework/nlp/classifier.hpp"

namespace gatework {

class Classifier::Pipeline {
 public:
  // `on_batch` is called on the caller's own thread.
  Pipeline(Classifier& classifier, std::function<void(std::span<const Prediction>)> on_batch)
      : classifier_(classifier),
        on_batch_(std::move(on_batch)),
        can_overlap_(is_worth_overlapping()) {
    for (Predictor& one : classifier_.predictors_) one.drop_waiting();
  }

  void add(const Example& example) {
    for (Predictor& one : classifier_.predictors_) one.add(example);
    if (std::ranges::none_of(classifier_.predictors_, &Predictor::has_full_batch)) return;
    if (can_overlap_ && !background_.joinable()) {
      background_ =
          std::jthread([this](const std::stop_token& stop) { score_in_background(stop); });
    }
    start_batch();
  }

  // Gives the predictions for all the examples so far.
  void flush() {
    start_batch();
    if (pending_.valid()) on_batch_(pending_.get());
  }

  [[nodiscard]] std::int64_t cut_rows() const { return cut_rows_; }

 private:
  // A GPU's back end stays on the thread that chose its card.
  [[nodiscard]] bool is_worth_overlapping() const {
    const Backend& backend = classifier_.backend();
    return classifier_.recurrent_model() != nullptr && backend.device() == Device::cpu &&
           backend.threads() > 1;
  }

  void start_batch() {
    // Encoding adds to the lexicon that the network reads, so the last batch must be over first.
    std::vector<Prediction> last;
    if (pending_.valid()) last = pending_.get();
    std::vector<EncodedRows> rows;
    rows.reserve(classifier_.predictors_.size());
    for (Predictor& one : classifier_.predictors_) rows.push_back(one.take());
    cut_rows_ += rows[0].count_cut();

    auto score = [this, rows = std::move(rows)] {
      std::vector<const EncodedRows*> each;
      each.reserve(rows.size());
      for (const EncodedRows& own : rows) each.push_back(&own);
      return classifier_.predict(each);
    };
    if (!background_.joinable()) return on_batch_(score());
    {
      const std::scoped_lock lock(mutex_);
      task_ = decltype(task_)(std::move(score));
      pending_ = task_.get_future();
    }
    has_task_.notify_one();
    if (!last.empty()) on_batch_(last);
  }

  void score_in_background(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_task_.wait(lock, stop, [this] { return task_.valid(); })) {
      std::exchange(task_, {})();
    }
  }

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
