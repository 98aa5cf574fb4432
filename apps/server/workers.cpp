#include "server/workers.hpp"

namespace gatework::server {
namespace {

constexpr std::size_t most_waiting = 1024;
constexpr std::size_t batch_cost = 128 << 10;

}  // namespace

Workers::Workers(Classifier& classifier, BackendSettings settings) {
  const Backend& main = classifier.models()[0].backend();
  settings.threads = 1;
  settings.device = Device::cpu;
  const int cores = main.device() == Device::cpu && main.threads() > 1 ? main.threads() : 0;
  for (int core = 0; core < cores; ++core) {
    siblings_.push_back(classifier.sibling(*backends_.emplace_back(make_backend(settings))));
  }
  threads_.emplace_back([this, &classifier] { run(classifier, true); });
  for (Classifier& sibling : siblings_)
    threads_.emplace_back([this, &sibling] { run(sibling, false); });
}

Workers::~Workers() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  for_all_cores_.notify_all();
  for_one_core_.notify_all();
}

bool Workers::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() == most_waiting) return false;
  queue_.push_back(std::move(job));
  wake_whoever_is_due();
  return true;
}

// A very long job does not get them, or everyone else would wait for it.
bool Workers::is_turn_of_all_cores() const {
  if (queue_.empty() || busy_cores_ > 0 || are_all_taken_) return false;
  return siblings_.empty() || (queue_.size() == 1 && queue_.front().work.cost() <= max_body);
}

bool Workers::is_turn_of_one_core() const {
  return !queue_.empty() && !are_all_taken_ && !is_turn_of_all_cores();
}

void Workers::wake_whoever_is_due() {
  if (is_turn_of_all_cores()) for_all_cores_.notify_one();
  if (is_turn_of_one_core()) for_one_core_.notify_one();
}

// It leaves a share for each core that is idle.
std::vector<Job> Workers::take_batch() {
  const std::size_t share =
      divide_up(queue_.size(), std::max<Index>(siblings_.size() - busy_cores_, 1));
  const auto is_plain = [](const Job& job) { return job.work.kind == Work::Kind::predictions; };
  std::vector<Job> batch;
  std::size_t cost = 0;
  do {
    cost += queue_.front().work.cost();
    batch.push_back(std::move(queue_.front()));
    queue_.pop_front();
  } while (batch.size() < share && is_plain(batch[0]) && is_plain(queue_.front()) &&
           cost + queue_.front().work.cost() <= batch_cost);
  return batch;
}

void Workers::run(Classifier& classifier, bool has_all_cores) {
  for (std::unique_lock lock(mutex_);;) {
    (has_all_cores ? for_all_cores_ : for_one_core_).wait(lock, [&] {
      return is_stopping_ || (has_all_cores ? is_turn_of_all_cores() : is_turn_of_one_core());
    });
    if (is_stopping_) return;
    const std::vector<Job> batch = take_batch();
    are_all_taken_ = has_all_cores;
    ++busy_cores_;
    wake_whoever_is_due();
    lock.unlock();
    answer(batch, classifier);
    lock.lock();
    are_all_taken_ = false;
    --busy_cores_;
    wake_whoever_is_due();
  }
}

}  // namespace gatework::server
