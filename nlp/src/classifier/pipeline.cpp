#include "classifier/pipeline.hpp"

#include <algorithm>
#include <utility>

namespace gatework {
namespace {

// A GPU's back end stays on the thread that chose its card.
bool is_worth_overlapping(const Classifier& classifier) {
  const Backend& backend = classifier.backend();
  return classifier.recurrent_model() != nullptr && backend.device() == Device::cpu &&
         backend.threads() > 1;
}

}  // namespace

Classifier::Pipeline::Pipeline(Classifier& classifier,
                               std::function<void(std::span<const Prediction>)> on_batch)
    : classifier_(classifier),
      on_batch_(std::move(on_batch)),
      can_overlap_(is_worth_overlapping(classifier)) {
  for (Predictor& one : classifier_.predictors_) one.drop_waiting();
}

void Classifier::Pipeline::add(const Example& example) {
  for (Predictor& one : classifier_.predictors_) one.add(example);
  if (std::ranges::none_of(classifier_.predictors_, &Predictor::has_full_batch)) return;
  if (can_overlap_ && !background_.joinable()) {
    background_ = std::jthread([this](const std::stop_token& stop) { score_in_background(stop); });
  }
  start_batch();
}

void Classifier::Pipeline::flush() {
  start_batch();
  if (pending_.valid()) on_batch_(pending_.get());
}

void Classifier::Pipeline::start_batch() {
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

void Classifier::Pipeline::score_in_background(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_task_.wait(lock, stop, [this] { return task_.valid(); })) {
    std::exchange(task_, {})();
  }
}

}  // namespace gatework
