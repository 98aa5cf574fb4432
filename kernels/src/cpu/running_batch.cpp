#include "cpu/running_batch.hpp"

namespace gatework::GATEWORK_ISA {

// A first step needs no product, so a sequence starts during the last step of the one it replaces.
bool RunningBatch::advance() {
  const auto has_more = [&](RunningSequence sequence) {
    return sequence.steps + 1 < sequences_.lengths[sequence.slot];
  };
  Index staying = 0;
  continuing_ = 0;
  for (Index at = 0; at < size_; ++at) {
    if (!has_more(running_[at])) continue;
    running_[continuing_] = {running_[at].slot, running_[at].steps + 1};
    staying += has_more(running_[continuing_++]) ? 1 : 0;
  }
  size_ = continuing_;
  while (staying < rows_ && size_ < capacity && take_next()) {
    staying += has_more(running_[size_ - 1]) ? 1 : 0;
  }
  return size_ > 0;
}

// A sequence is within the budget if its middle token is. The first always is.
bool RunningBatch::take_next() {
  int slot = __atomic_load_n(&queue_.next, __ATOMIC_RELAXED);
  Index length = 0;
  do {
    length = slot < sequences_.count ? sequences_.lengths[slot] : 0;
    if (length == 0 || (tokens_ > 0 && tokens_ + length / 2 >= budget_)) return false;
  } while (!__atomic_compare_exchange_n(&queue_.next, &slot, slot + 1, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
  if (tokens_ == 0) choose_rows(length);
  tokens_ += length;
  running_[size_++] = {slot, 0};
  return true;
}

// Just enough whole tiles for the other sequences to end with the longest.
void RunningBatch::choose_rows(Index longest) {
  const Index enough = divide_up(budget_, longest);
  const Index waves = divide_up(enough, rows_);
  rows_ = divide_up(divide_up(enough, waves), tile_rows) * tile_rows;
}

}  // namespace gatework::GATEWORK_ISA
