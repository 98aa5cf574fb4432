// Numbers words from 0, and finds a word's number without allocating.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/core/large_vector.hpp"

namespace gatework {

class Vocabulary {
 public:
  static constexpr std::int32_t unknown = -1;

  Vocabulary() = default;
  // Each word's id is its position. Throws if a word is listed twice.
  explicit Vocabulary(std::span<const std::string> words);

  // The word's id, or `unknown`.
  [[nodiscard]] std::int32_t find(std::string_view word) const;
  // The word's id, which is the next free one if the word is new.
  std::int32_t add(std::string_view word);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(starts_.size() - 1); }
  // Of all the words together.
  [[nodiscard]] std::size_t bytes() const { return letters_.size(); }
  [[nodiscard]] std::string_view word(std::int32_t id) const {
    return {letters_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }
  [[nodiscard]] std::vector<std::string> words() const;
  bool operator==(const Vocabulary& other) const {
    return starts_ == other.starts_ && letters_ == other.letters_;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t id = unknown;
  };

  [[nodiscard]] std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
  void grow(std::size_t slot_count);

  LargeVector<char> letters_;  // all the words, end to end
  LargeVector<std::size_t> starts_{0};
  // Open addressing, at most half full. Slots of 8 bytes keep 60,000 words within a megabyte.
  LargeVector<Slot> slots_ = LargeVector<Slot>(16);
};

}  // namespace gatework
