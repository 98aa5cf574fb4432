// The examples of one step, with the indices that kernels need, on the device.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gatework/core/examples.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework {

// What a row of a layer's input or output stands for.
enum class Rows {
  // Each distinct token of the batch. Until a layer mixes positions, a value depends on the token
  // alone, and need be computed only once however often the token occurs.
  tokens,
  positions,
  sequences,
};

class Batch {
 public:
  // A list of numbers, in both memories.
  struct List {
    std::span<const std::int32_t> host;
    const std::int32_t* device = nullptr;
  };

  Batch(Backend& backend, Input input);

  // Takes the `chosen` examples, in that order. Throws if they do not suit the Input.
  void load(const Examples& examples, std::span<const std::int32_t> chosen);

  [[nodiscard]] Index count(Rows rows) const;
  [[nodiscard]] Sequences sequences() const;
  // One for each sequence, or empty.
  [[nodiscard]] List labels() const { return list(labels_); }
  // [positions x features], for a network that reads numbers.
  [[nodiscard]] ConstMatrix features() const { return features_.view(); }

  // The token of each of the Rows::tokens; which of those each position has; and the reverse.
  [[nodiscard]] List tokens() const { return list(tokens_); }
  [[nodiscard]] List token_rows() const { return list(token_rows_); }
  [[nodiscard]] RowGroups positions_by_token() const {
    return {list(group_starts_).device, list(group_members_).device};
  }

  // For each row of sequences or positions, the number of its example; for each position, its
  // place in that example. Neither depends on what else is in the batch.
  [[nodiscard]] List owners(Rows rows) const {
    return list(rows == Rows::sequences ? chosen_ : owners_);
  }
  [[nodiscard]] List places() const { return list(places_); }

 private:
  void check(const Examples& examples, std::span<const std::int32_t> chosen) const;
  void list_sequences(const Examples& examples, std::span<const std::int32_t> chosen);
  void list_tokens(const Examples& examples, std::span<const std::int32_t> chosen);
  void load_features(const Examples& examples, std::span<const std::int32_t> chosen);

  // All the lists are ranges of one array, which goes to the device in one transfer.
  Range append(Index size);
  [[nodiscard]] std::int32_t* data(Range range) { return lists_.data() + range.begin; }
  [[nodiscard]] List list(Range range) const;

  Backend& backend_;
  Input input_;
  std::vector<std::int32_t> lists_;
  Buffer device_buffer_;
  const std::int32_t* device_lists_ = nullptr;
  Range chosen_, labels_, offsets_, order_, lengths_, owners_, places_;
  Range token_rows_, group_members_, tokens_, group_starts_;
  std::vector<std::int32_t> row_of_token_;  // all -1 between batches
  std::vector<float> host_features_;
  Tensor features_;
};

}  // namespace gatework
