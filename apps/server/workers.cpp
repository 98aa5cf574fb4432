#include "server/workers.hpp"

#include <algorithm>

namespace gatework::server {
namespace {

constexpr std::size_t most_waiting = 1024;
constexpr std::size_t slice_cost = 128 << 10;  // some hundredths of a second on one core
constexpr std::size_t long_text_cost = 16 * slice_cost;

}  // namespace

Workers::Workers(Classifier& classifier, BackendSettings settings) {
  const Backend& main = classifier.backend();
  settings.threads = 1;
  settings.device = Device::cpu;
  const int cores = main.device() == Device::cpu && main.threads() > 1 ? main.threads() : 0;
  for (int core = 0; core < cores; ++core) {
    replicas_.emplace_back(classifier.ensemble(), *backends_.emplace_back(make_backend(settings)));
  }
  threads_.emplace_back([this, &classifier] { run(classifier, true); });
  for (Classifier& replica : replicas_)
    threads_.emplace_back([this, &replica] { run(replica, false); });
}

Workers::~Workers() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  for_all_cores_.notify_all();
  for_one_core_.notify_all();
}

bool Workers::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  if (waiting() >= most_waiting) return false;
  enqueue(std::move(job));
  wake_whoever_is_due();
  return true;
}

void Workers::enqueue(Job job) {
  const Range rest = job.rest();
  Size size = large;
  if (rest.begin == 0 && (rest.size() <= 1 || job.cost_of_rest() <= slice_cost)) size = small;
  if (rest.size() > 0 && job.work.cost(rest.begin) > long_text_cost) size = long_text;
  queues_[size].push_back(std::move(job));
}

std::size_t Workers::waiting() const {
  return queues_[small].size() + queues_[large].size() + queues_[long_text].size();
}

std::optional<Workers::Size> Workers::due_queue() const {
  const bool has_core_to_spare = replicas_.empty() || cores_on_long_texts_ + 1 < replicas_.size();
  for (std::size_t step = 1; step <= queues_.size(); ++step) {
    const auto size = static_cast<Size>((last_queue_ + step) % queues_.size());
    if (!queues_[size].empty() && (size != long_text || has_core_to_spare)) return size;
  }
  return std::nullopt;
}

bool Workers::is_turn_of_all_cores() const {
  if (waiting() == 0 || busy_cores_ > 0 || are_all_taken_) return false;
  return replicas_.empty() || (waiting() == 1 && queues_[long_text].empty());
}

bool Workers::is_turn_of_one_core() const {
  return due_queue() && !are_all_taken_ && !is_turn_of_all_cores();
}

void Workers::wake_whoever_is_due() {
  if (is_turn_of_all_cores()) for_all_cores_.notify_one();
  if (is_turn_of_one_core()) for_one_core_.notify_one();
}

// One job's next slice; or several small jobs, with a share of them left for each idle core.
std::vector<Job> Workers::take_batch(std::deque<Job>& queue, int threads) {
  const auto is_plain = [](const Job& job) { return job.work.kind == Work::Kind::predictions; };
  // Threads divide a batch of predictions among them, but explain one text at a time.
  const std::size_t budget = slice_cost * (is_plain(queue.front()) ? std::min(threads, 16) : 1);
  const std::size_t idle_cores = std::max<Index>(replicas_.size() - busy_cores_, 1);
  const bool can_share = &queue == &queues_[small] && is_plain(queue.front());
  const std::size_t share = can_share ? divide_up(queue.size(), idle_cores) : 1;
  std::vector<Job> batch;
  std::size_t cost = 0;
  do {
    cost += queue.front().cost_of_rest();
    batch.emplace_back(std::move(queue.front())).choose_slice(budget);
    queue.pop_front();
  } while (batch.size() < share && is_plain(queue.front()) &&
           cost + queue.front().cost_of_rest() <= budget);
  return batch;
}

void Workers::run(Classifier& classifier, bool has_all_cores) {
  for (std::unique_lock lock(mutex_);;) {
    (has_all_cores ? for_all_cores_ : for_one_core_).wait(lock, [&] {
      return is_stopping_ || (has_all_cores ? is_turn_of_all_cores() : is_turn_of_one_core());
    });
    if (is_stopping_) return;
    const Size size = last_queue_ = due_queue().value_or(small);
    std::vector<Job> batch = take_batch(queues_[size], classifier.backend().threads());
    if (size == long_text) ++cores_on_long_texts_;
    are_all_taken_ = has_all_cores;
    ++busy_cores_;
    wake_whoever_is_due();
    lock.unlock();
    answer(batch, classifier);
    lock.lock();
    are_all_taken_ = false;
    --busy_cores_;
    if (size == long_text) --cores_on_long_texts_;
    for (Job& job : batch) {
      if (!job.is_answered) enqueue(std::move(job));
    }
    wake_whoever_is_due();
  }
}

}  // namespace gatework::server
