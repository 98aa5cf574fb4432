// The examples of one step, for one input, with the indices that kernels need, on the device.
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

  // An embedding as a sparse matrix S times its table. S has a row for each distinct token, or in a
  // bag for each sequence.
  struct Lookup {
    RowGroups rows;     // S; none if each token is simply its own row of the table
    List used;          // the rows of the table that it reads
    RowGroups columns;  // S transposed, with a group for each of those
  };

  Batch(Backend& backend, Input input);

  // Takes the `chosen` examples, in that order. Throws if they do not suit the Input.
  void load(const Examples& examples, std::span<const std::int32_t> chosen);

  [[nodiscard]] Input input() const { return input_; }
  // A bag has only sequences.
  [[nodiscard]] Index count(Rows rows) const;
  [[nodiscard]] Sequences sequences() const;
  // Of each sequence's first position, and then of the end.
  [[nodiscard]] List offsets() const { return list(offsets_); }
  // The number of each sequence's example.
  [[nodiscard]] List examples() const { return list(chosen_); }
  // Each has a row for each sequence or for each position, or else is empty.
  [[nodiscard]] List labels() const { return list(labels_); }
  [[nodiscard]] ConstMatrix targets() const { return targets_.view(); }
  // None unless the examples have a maker.
  [[nodiscard]] ConstMatrix target_weights() const {
    return is_made_ ? target_weights_.view() : ConstMatrix();
  }
  // [positions x features], for a network that reads numbers.
  [[nodiscard]] ConstMatrix features() const { return features_.view(); }

  // The token of each of the Rows::tokens; which of those each position has; and the reverse.
  [[nodiscard]] List tokens() const { return list(by_token_.values); }
  [[nodiscard]] List token_rows() const { return list(by_token_.group_of); }
  [[nodiscard]] RowGroups positions_by_token() const;
  [[nodiscard]] Lookup lookup() const;
  // The identity of the tokens' lexicon, or 0.
  [[nodiscard]] std::uint64_t lexicon() const { return lexicon_; }

 private:
  // The places of a list, gathered by the value that they hold.
  struct Groups {
    Range values;    // of each group, as first met
    Range group_of;  // each place
    Range starts;    // of the groups in `members`
    Range members;
  };

  void check(const Examples& examples, std::span<const std::int32_t> chosen) const;
  void list_sequences(const Examples& examples, std::span<const std::int32_t> chosen);
  void list_answers(const Examples& examples, std::span<const std::int32_t> chosen);
  void make_numbers(const Examples& examples, std::span<const std::int32_t> chosen);
  void list_tokens(const Examples& examples, std::span<const std::int32_t> chosen);
  void list_pieces(const Lexicon& lexicon);
  void list_bags(const Examples& examples, std::span<const std::int32_t> chosen);
  void transpose_lookup();
  void gather_numbers(const Examples& examples, std::span<const float> numbers,
                      std::span<const std::int32_t> chosen, Index width);
  Range append_tokens(const Examples& examples, std::span<const std::int32_t> chosen);
  Groups group(Range list, Index limit, const char* what);

  // All the lists are ranges of one array, which goes to the device in one transfer.
  Range append(Index size);
  [[nodiscard]] std::int32_t* data(Range range) { return lists_.data() + range.begin; }
  [[nodiscard]] List list(Range range) const;

  Backend& backend_;
  Input input_;
  std::uint64_t lexicon_ = 0;
  std::vector<std::int32_t> lists_;
  Buffer device_buffer_;
  const std::int32_t* device_lists_ = nullptr;
  Range chosen_, labels_, offsets_, order_, lengths_;
  Groups by_token_;
  Range lookup_starts_, lookup_members_;
  Groups by_table_row_;
  std::vector<std::int32_t> group_of_value_;  // all -1 between calls
  std::vector<float> numbers_;                // on their way to the device
  Tensor features_;
  Tensor bag_weights_;  // S's, then S transposed's
  Tensor targets_;
  Tensor target_weights_;
  bool is_made_ = false;
};

}  // namespace gatework
