// Tokens that are made of pieces, such as a word, its shape and its ending. An embedding then has a
// row for each piece, and a token's vector is the sum of its pieces' rows.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "gatework/core/large_vector.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// It only grows, so whatever was computed for a token holds for as long as `identity` is the same.
class Lexicon {
 public:
  Lexicon() = default;
  Lexicon(const Lexicon&) = delete;
  Lexicon& operator=(const Lexicon&) = delete;

  // Returns the new token, which is the next number from 0.
  std::int32_t add(std::span<const std::int32_t> pieces) {
    pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
    starts_.push_back(std::ssize(pieces_));
    return static_cast<std::int32_t>(size() - 1);
  }

  [[nodiscard]] Index size() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const std::int32_t> pieces(Index token) const {
    return {pieces_.data() + starts_[token], pieces_.data() + starts_[token + 1]};
  }
  // No other lexicon in the process has it, and it is not 0.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

 private:
  static std::uint64_t next_identity() {
    static std::atomic<std::uint64_t> made = 0;
    return ++made;
  }

  LargeVector<Index> starts_ = {0};
  LargeVector<std::int32_t> pieces_;
  std::uint64_t identity_ = next_identity();
};

}  // namespace gatework
