#include "gatework/io/vocabulary.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>
#include <xxhash.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

std::uint32_t hash_of(std::string_view word) {
  return static_cast<std::uint32_t>(XXH3_64bits(word.data(), word.size()));
}

}  // namespace

Vocabulary::Vocabulary(std::span<const std::string> words) {
  grow(std::bit_ceil(2 * words.size() + 2));
  starts_.reserve(words.size() + 1);
  for (const std::string& text : words) {
    const std::int32_t next_id = size();
    if (add(text) != next_id)
      throw Error(fmt::format("the vocabulary lists {} twice", excerpt(text)));
  }
}

std::int32_t Vocabulary::find(std::string_view word) const {
  return slots_[slot_of(word, hash_of(word))].id;
}

std::int32_t Vocabulary::add(std::string_view word) {
  const std::uint32_t hash = hash_of(word);
  Slot& slot = slots_[slot_of(word, hash)];
  if (slot.id != unknown) return slot.id;
  slot = {hash, size()};
  append(letters_, word);
  starts_.push_back(letters_.size());
  if (2 * starts_.size() > slots_.size()) grow(2 * slots_.size());
  return size() - 1;
}

std::vector<std::string> Vocabulary::words() const {
  std::vector<std::string> list;
  list.reserve(size());
  for (std::int32_t id = 0; id < size(); ++id) list.emplace_back(word(id));
  return list;
}

// The slot that holds `text`, or the free one where it belongs.
inline std::size_t Vocabulary::slot_of(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.id == unknown || (slot.hash == hash && word(slot.id) == text)) return at;
  }
}

void Vocabulary::grow(std::size_t slot_count) {
  for (const Slot& slot : std::exchange(slots_, LargeVector<Slot>(slot_count))) {
    if (slot.id != unknown) slots_[slot_of(word(slot.id), slot.hash)] = slot;
  }
}

}  // namespace gatework
